#include "stdlib/base/unicode.h"

#include <utf8proc.h>

enum {
    CAPITAL_I_WITH_DOT = 0x130,
    COMBINING_DOT_ABOVE = 0x307,
    CAPITAL_SIGMA = 0x3a3,
    FINAL_SIGMA = 0x3c2,
};

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

int32_t utf8_next(struct str *text)
{
    int32_t code_point = (unsigned char)text->ptr[0];
    utf8proc_ssize_t size = 1;
    if (code_point >= 0x80)
        size = utf8proc_iterate((const uint8_t *)text->ptr,
                                (utf8proc_ssize_t)size_min(text->len, 4), &code_point);
    *text = str_skip(*text, size > 0 ? (size_t)size : 1);
    return size > 0 ? code_point : UTF8_INVALID;
}

/* Removes and returns the last code point of a text that is not empty. */
static int32_t utf8_previous(struct str *text)
{
    size_t start = text->len - 1;
    while (start > 0 && text->len - start < 4 && is_continuation(text->ptr[start]))
        start--;
    struct str last = str_skip(*text, start);
    int32_t code_point = utf8_next(&last);
    text->len = start;
    return last.len ? UTF8_INVALID : code_point;
}

static size_t encode(int32_t code_point, char *out)
{
    return (size_t)utf8proc_encode_char(code_point, (uint8_t *)out);
}

void utf8_add(struct buf *out, int32_t code_point)
{
    buf_advance(out, encode(code_point, buf_reserve(out, 4)));
}

bool utf8_valid(struct str text)
{
    while (text.len) {
        uint64_t word = 0;
        if (text.len >= sizeof word) {
            memcpy(&word, text.ptr, sizeof word);
            if (!(word & 0x8080808080808080)) {
                text = str_skip(text, sizeof word);
                continue;
            }
        }
        if (utf8_next(&text) == UTF8_INVALID)
            return false;
    }
    return true;
}

struct str utf8_first_bytes(struct str text, size_t limit)
{
    for (int back = 0; back < 3 && limit > 0 && limit < text.len; back++) {
        if (is_continuation(text.ptr[limit]))
            limit--;
    }
    return str_first(text, limit);
}

struct str utf8_first_chars(struct str text, size_t limit)
{
    if (text.len <= limit)
        return text;
    struct str rest = text;
    for (size_t taken = 0; taken < limit && rest.len; taken++)
        utf8_next(&rest);
    return str_first(text, text.len - rest.len);
}

static bool is_printable(int32_t c)
{
    bool control = c < 0x20 || (c >= 0x7f && c <= 0x9f);
    bool reorders_or_breaks = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return !control && !reorders_or_breaks;
}

void utf8_add_printable(struct buf *out, struct str text)
{
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && text.ptr[plain] >= ' ' && text.ptr[plain] <= '~')
            plain++;
        buf_add(out, str_first(text, plain));
        text = str_skip(text, plain);
        if (!text.len)
            break;
        struct str start = text;
        int32_t c = utf8_next(&text);
        if (is_printable(c))
            buf_add(out, str_first(start, start.len - text.len));
        else if (c == '\n')
            buf_add(out, STR("\\n"));
        else if (c < 0x80)
            buf_printf(out, "\\x%02x", (unsigned char)start.ptr[0]);
        else
            buf_printf(out, "\\u%04x", (unsigned)c);
    }
}

bool unicode_is_space(int32_t c)
{
    if (c < 0x80)
        return c == ' ' || (c >= '\t' && c <= '\r');
    return c == 0xfeff || c == 0x2028 || c == 0x2029 ||
           utf8proc_category(c) == UTF8PROC_CATEGORY_ZS;
}

bool unicode_is_alphanumeric(int32_t code_point)
{
    utf8proc_category_t category = utf8proc_category(code_point);
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
           category == UTF8PROC_CATEGORY_ND;
}

bool unicode_is_lower(int32_t code_point)
{
    return utf8proc_category(code_point) == UTF8PROC_CATEGORY_LL;
}

bool unicode_is_quotation_mark(int32_t code_point)
{
    utf8proc_category_t category = utf8proc_category(code_point);
    return category == UTF8PROC_CATEGORY_PI || category == UTF8PROC_CATEGORY_PF ||
           code_point == '"' || code_point == '\'' || code_point == U'„' || code_point == U'「' ||
           code_point == U'」';
}

struct str unicode_trim(struct str text)
{
    for (struct str rest = text; rest.len && unicode_is_space(utf8_next(&rest));)
        text = rest;
    for (struct str rest = text; rest.len && unicode_is_space(utf8_previous(&rest));)
        text = rest;
    return text;
}

/* Whether the next letter in one direction has case, looking past marks and apostrophes. */
static bool borders_cased_letter(struct str text, int32_t (*step)(struct str *))
{
    while (text.len) {
        int32_t c = step(&text);
        switch (utf8proc_category(c)) {
        case UTF8PROC_CATEGORY_LU:
        case UTF8PROC_CATEGORY_LL:
        case UTF8PROC_CATEGORY_LT:
            return true;
        case UTF8PROC_CATEGORY_MN:
        case UTF8PROC_CATEGORY_ME:
        case UTF8PROC_CATEGORY_CF:
        case UTF8PROC_CATEGORY_LM:
        case UTF8PROC_CATEGORY_SK:
            break;
        default:
            if (c != '\'' && c != '.' && c != ':' && c != 0xb7 && c != 0x2019)
                return false;
        }
    }
    return false;
}

struct str unicode_lower(struct str text, char *out)
{
    size_t len = 0;
    for (struct str rest = text; rest.len;) {
        char byte = rest.ptr[0];
        if ((unsigned char)byte < 0x80) {
            out[len++] = (char)(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
            rest = str_skip(rest, 1);
            continue;
        }
        struct str before = str_first(text, text.len - rest.len);
        int32_t c = utf8_next(&rest);
        if (c == UTF8_INVALID) {
            out[len++] = byte;
        } else if (c == CAPITAL_I_WITH_DOT) {
            out[len++] = 'i';
            len += encode(COMBINING_DOT_ABOVE, out + len);
        } else if (c == CAPITAL_SIGMA && borders_cased_letter(before, utf8_previous) &&
                   !borders_cased_letter(rest, utf8_next)) {
            len += encode(FINAL_SIGMA, out + len);
        } else {
            len += encode(utf8proc_tolower(c), out + len);
        }
    }
    return (struct str){out, len};
}

struct str unicode_fold(struct arena *arena, struct str text)
{
    text = unicode_trim(text);
    return unicode_lower(text, arena_alloc(arena, UNICODE_LOWER_GROWTH * text.len + 1, 1));
}
