#include "stdlib/base/str.h"

#include "stdlib/base/alloc.h"
#include "stdlib/base/macros.h"

#include <ctype.h>
#include <stdlib.h>

int str_compare(struct str a, struct str b)
{
    int order = memcmp(str_ptr(a), str_ptr(b), size_min(a.len, b.len));
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool str_eq_ascii_nocase(struct str a, struct str b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++) {
        if (tolower((unsigned char)a.ptr[i]) != tolower((unsigned char)b.ptr[i]))
            return false;
    }
    return true;
}

bool str_ends_with(struct str s, struct str suffix)
{
    return s.len >= suffix.len && str_eq(str_skip(s, s.len - suffix.len), suffix);
}

const char *str_find(struct str s, struct str part)
{
    /* memmem() first fills a table, which costs more than all of a search in an id. */
    const char *first = part.len ? memchr(str_ptr(s), part.ptr[0], s.len) : str_ptr(s);
    if (!first || part.len <= 1)
        return first;
    return memmem(first, s.len - (size_t)(first - s.ptr), part.ptr, part.len);
}

bool str_consume(struct str *s, struct str prefix)
{
    if (!str_starts_with(*s, prefix))
        return false;
    *s = str_skip(*s, prefix.len);
    return true;
}

bool str_cut(struct str s, char separator, struct str *before, struct str *after)
{
    const char *found = memchr(str_ptr(s), separator, s.len);
    size_t at = found ? (size_t)(found - s.ptr) : s.len;
    *before = str_first(s, at);
    *after = str_skip(s, at + 1);
    return found != NULL;
}

bool str_to_uint(struct str s, uint64_t max, uint64_t *value)
{
    uint64_t total = 0;
    for (size_t i = 0; i < s.len; i++) {
        if (!isdigit((unsigned char)s.ptr[i]) || __builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, s.ptr[i] - '0', &total))
            return false;
    }
    if (s.len == 0 || total > max)
        return false;
    *value = total;
    return true;
}

struct str str_clone(struct str s)
{
    char *copy = allocated(malloc(s.len + 1));
    memcpy(copy, str_ptr(s), s.len);
    copy[s.len] = '\0';
    return (struct str){copy, s.len};
}

void str_free(struct str *s)
{
    free((void *)s->ptr);
    *s = (struct str){0};
}
