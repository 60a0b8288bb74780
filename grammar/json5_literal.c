#include "grammar/json5_literal.h"

#include "stdlib/base/unicode.h"

#include <ctype.h>
#include <utf8proc.h>

enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029, ZWNJ = 0x200c, ZWJ = 0x200d };

static bool take_hex(struct str *text, size_t digits, int32_t *value)
{
    *value = 0;
    for (size_t i = 0; i < digits; i++) {
        int c = i < text->len ? tolower((unsigned char)text->ptr[i]) : 0;
        if (!isxdigit(c))
            return false;
        *value = *value * 16 + (isdigit(c) ? c - '0' : c - 'a' + 10);
    }
    *text = str_skip(*text, digits);
    return true;
}

/* What follows a \u, with the second half of a surrogate pair. */
static bool take_utf16(struct str *text, int32_t *c)
{
    if (!take_hex(text, 4, c))
        return false;
    if (*c < 0xd800 || *c > 0xdfff)
        return true;
    struct str rest = *text;
    int32_t low = 0;
    if (*c < 0xdc00 && str_consume(&rest, STR("\\u")) && take_hex(&rest, 4, &low) &&
        low >= 0xdc00 && low <= 0xdfff) {
        *c = 0x10000 + ((*c - 0xd800) << 10) + (low - 0xdc00);
        *text = rest;
    } else {
        *c = UNICODE_REPLACEMENT;
    }
    return true;
}

static int32_t take_char(struct str *text)
{
    int32_t c = utf8_next(text);
    return c == UTF8_INVALID ? UNICODE_REPLACEMENT : c;
}

static bool add_escape(struct buf *out, struct str *text)
{
    static const char names[] = "bfnrtv";
    static const char meanings[] = "\b\f\n\r\t\v";
    if (!text->len)
        return false;
    int32_t c = take_char(text);
    if (c == '\r')
        str_consume(text, STR("\n"));
    if (c == '\n' || c == '\r' || c == LINE_SEPARATOR || c == PARAGRAPH_SEPARATOR)
        return true;
    const char *name = c < 0x80 ? memchr(names, c, sizeof names - 1) : NULL;
    bool valid = true;
    if (name) {
        c = (unsigned char)meanings[name - names];
    } else if (c == 'x') {
        valid = take_hex(text, 2, &c);
    } else if (c == 'u') {
        valid = take_utf16(text, &c);
    } else if (c >= '0' && c <= '9') {
        valid = c == '0' && !(text->len && isdigit((unsigned char)text->ptr[0]));
        c = 0;
    }
    utf8_add(out, c);
    return valid;
}

bool json5_unescape(struct buf *out, struct str text)
{
    while (text.len) {
        int32_t c = take_char(&text);
        if (c != '\\')
            utf8_add(out, c);
        else if (!add_escape(out, &text))
            return false;
    }
    return true;
}

static bool fits_identifier(int32_t c, bool is_first)
{
    if (c < 0x80)
        return c > 0 && (isalpha(c) || c == '_' || c == '$' || (!is_first && isdigit(c)));
    switch (utf8proc_category(c)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
        return true;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_PC:
        return !is_first;
    default:
        return !is_first && (c == ZWNJ || c == ZWJ);
    }
}

bool json5_is_identifier(struct str key)
{
    for (struct str rest = key; rest.len;) {
        bool is_first = rest.len == key.len;
        if (!fits_identifier(utf8_next(&rest), is_first))
            return false;
    }
    return key.len > 0;
}

size_t json5_key_length(struct str member)
{
    char quote = str_ptr(member)[0];
    if (quote == '"' || quote == '\'') {
        size_t end = 1;
        while (end < member.len && member.ptr[end] != quote)
            end += member.ptr[end] == '\\' ? 2 : 1;
        return size_min(end + 1, member.len);
    }
    for (struct str rest = member; rest.len;) {
        size_t len = member.len - rest.len;
        int32_t c = utf8_next(&rest);
        if (c == ':' || c == '=' || c == '/' || c == '"' || c == '\'' || unicode_is_space(c))
            return len;
    }
    return member.len;
}
