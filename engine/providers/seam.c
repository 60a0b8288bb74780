#include "engine/providers/seam.h"

#include "stdlib/base/unicode.h"

enum { ESCAPE_BYTES = sizeof "\\ud83d" - 1 };

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static bool starts_with_surrogate(struct str text, const char *second_digits)
{
    return text.len >= ESCAPE_BYTES && str_eq_ascii_nocase(str_first(text, 3), STR("\\ud")) &&
           text.ptr[3] && strchr(second_digits, text.ptr[3]);
}

static bool starts_with_second_half(struct str text)
{
    return text.len && (is_continuation(*text.ptr) || starts_with_surrogate(text, "cdefCDEF"));
}

/* How many bytes at the end of the text are the first half of a character. */
static size_t first_half(struct str text)
{
    size_t escape = text.len - size_min(text.len, ESCAPE_BYTES);
    if (starts_with_surrogate(str_skip(text, escape), "89abAB")) {
        size_t backslashes = 0;
        while (backslashes < escape && text.ptr[escape - backslashes - 1] == '\\')
            backslashes++;
        return backslashes % 2 ? 0 : ESCAPE_BYTES;
    }
    size_t length = 1;
    while (length < 3 && length < text.len && is_continuation(text.ptr[text.len - length]))
        length++;
    unsigned char lead = text.len ? (unsigned char)text.ptr[text.len - length] : 0;
    size_t needed = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
    return length < needed ? length : 0;
}

static bool has_seam(struct str event)
{
    return str_contains(event, STR("\\ud")) || str_contains(event, STR("\\uD")) ||
           !utf8_valid(event);
}

struct str seam_mend(struct seam *seam, struct str event)
{
    if (!has_seam(event))
        return event;
    struct buf *out = &seam->mended;
    buf_truncate(out, 0);
    for (bool has_quote = true; has_quote;) {
        struct str piece;
        has_quote = str_cut(event, '"', &piece, &event);
        size_t start = out->len;
        if (starts_with_second_half(piece)) {
            buf_add(out, (struct str){seam->half, seam->half_len});
            seam->half_len = 0;
        }
        buf_add(out, piece);
        size_t half = has_quote ? first_half(str_skip(buf_str(out), start)) : 0;
        if (half) {
            memcpy(seam->half, out->data + out->len - half, half);
            seam->half_len = half;
            buf_truncate(out, out->len - half);
        }
        if (has_quote)
            buf_add_char(out, '"');
    }
    return buf_str(out);
}

void seam_release(struct seam *seam)
{
    buf_release(&seam->mended);
}
