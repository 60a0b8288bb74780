#include "grammar/template.h"

/* The length of the ${NAME} that text starts with, or 0. */
static size_t reference_length(struct str text)
{
    if (!str_starts_with(text, STR("${")))
        return 0;
    for (size_t i = 2; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '}')
            return i > 2 ? i + 1 : 0;
        if (!(c >= 'A' && c <= 'Z') && c != '_' && !(i > 2 && c >= '0' && c <= '9'))
            break;
    }
    return 0;
}

bool template_next(struct str *rest, struct template_part *part)
{
    if (!rest->len)
        return false;
    size_t len = reference_length(*rest);
    size_t escaped = rest->ptr[0] == '$' ? reference_length(str_skip(*rest, 1)) : 0;
    if (len) {
        *part = (struct template_part){true, {rest->ptr + 2, len - 3}};
    } else if (escaped) {
        *part = (struct template_part){false, {rest->ptr + 1, escaped}};
        len = escaped + 1;
    } else {
        const char *dollar = memchr(rest->ptr + 1, '$', rest->len - 1);
        len = dollar ? (size_t)(dollar - rest->ptr) : rest->len;
        *part = (struct template_part){false, str_first(*rest, len)};
    }
    *rest = str_skip(*rest, len);
    return true;
}
