#include "engine/tools/web/charset.h"

#include "stdlib/base/unicode.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>

enum { MAX_NAME_BYTES = 40, HEAD_BYTES = 4096, CHUNK_BYTES = 65536 };

/* On the web, these names stand for larger sets than they do for iconv. */
static const struct {
    const char *name;
    const char *meaning;
} web_names[] = {
    {"", "UTF-8"},          {"iso-8859-1", "CP1252"},    {"latin1", "CP1252"},
    {"us-ascii", "CP1252"}, {"gb2312", "GB18030"},       {"shift_jis", "CP932"},
    {"euc-kr", "CP949"},    {"ks_c_5601-1987", "CP949"},
};

/* What follows the first such word, in any letter case; empty if there is none. */
static struct str after(struct str text, struct str word)
{
    while (text.len && !str_eq_ascii_nocase(str_first(text, word.len), word))
        text = str_skip(text, 1);
    return str_skip(text, word.len);
}

struct str charset_of_type(struct str content_type)
{
    struct str rest = after(content_type, STR("charset"));
    while (rest.len && strchr(" =\"'", rest.ptr[0]))
        rest = str_skip(rest, 1);
    size_t length = 0;
    while (length < rest.len && (isalnum((unsigned char)rest.ptr[length]) ||
                                 rest.ptr[length] == '-' || rest.ptr[length] == '_'))
        length++;
    return str_first(rest, size_min(length, MAX_NAME_BYTES));
}

struct str charset_of_html(struct str html)
{
    struct str name = {0};
    for (struct str rest = str_first(html, HEAD_BYTES), tag; rest.len && !name.len;) {
        str_cut(after(rest, STR("<meta ")), '>', &tag, &rest);
        name = charset_of_type(str_contains(tag, STR("name=")) ? STR("") : tag);
    }
    return name;
}

static iconv_t open_decoder(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(web_names); i++) {
        if (str_eq_ascii_nocase(name, str_from(web_names[i].name)))
            return iconv_open("UTF-8", web_names[i].meaning);
    }
    AUTO(str_free) struct str terminated = str_clone(name);
    return iconv_open("UTF-8", terminated.ptr);
}

bool charset_decode(struct str name, struct str bytes, struct buf *out, struct error *error)
{
    iconv_t decoder = open_decoder(str_consume(&bytes, STR("\xef\xbb\xbf")) ? STR("") : name);
    if ((intptr_t)decoder == -1)
        return error_set(error, "its character set, %.*s, is unknown", STR_ARG(name));
    char *next = (char *)bytes.ptr;
    for (size_t left = bytes.len; left;) {
        char *end = buf_reserve(out, CHUNK_BYTES);
        size_t room = CHUNK_BYTES;
        bool invalid = iconv(decoder, &next, &left, &end, &room) == (size_t)-1 && errno != E2BIG;
        buf_advance(out, CHUNK_BYTES - room);
        if (invalid && left) {
            utf8_add(out, UNICODE_REPLACEMENT);
            next++;
            left--;
        }
    }
    iconv_close(decoder);
    return true;
}
