/* A borrowed run of bytes. It may hold NUL and need not end in one, unless its maker says so:
 * those from literals, arenas, buffers and decoded records do. The zero value is empty. */
#ifndef OCL_BASE_STR_H
#define OCL_BASE_STR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct str {
    const char *ptr;
    size_t len;
};

#define STR_INIT(literal)                                                                          \
    {                                                                                              \
        "" literal, sizeof(literal) - 1                                                            \
    }
#define STR(literal) ((struct str)STR_INIT(literal))

/* The bytes of an object, which must have no padding if they are compared or stored. */
#define BYTES_OF(object) ((struct str){(const char *)&(object), sizeof(object)})

/* The two arguments of a "%.*s" conversion. */
#define STR_ARG(s) (int)(s).len, str_ptr(s)

/* The bytes, never NULL. */
static inline const char *str_ptr(struct str s)
{
    return s.ptr ? s.ptr : "";
}

/* Accepts NULL, which gives the empty string. */
static inline struct str str_from(const char *text)
{
    return (struct str){text ? text : "", text ? strlen(text) : 0};
}

static inline bool str_eq(struct str a, struct str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool str_is(struct str s, const char *text)
{
    return str_eq(s, str_from(text));
}

/* The first of the two that is not empty. */
static inline struct str str_or(struct str s, struct str otherwise)
{
    return s.len ? s : otherwise;
}

/* Both clamp count to the length. */
static inline struct str str_first(struct str s, size_t count)
{
    return (struct str){s.ptr, count < s.len ? count : s.len};
}

static inline struct str str_skip(struct str s, size_t count)
{
    size_t skipped = count < s.len ? count : s.len;
    return (struct str){str_ptr(s) + skipped, s.len - skipped};
}

int str_compare(struct str a, struct str b);
bool str_eq_ascii_nocase(struct str a, struct str b);
bool str_ends_with(struct str s, struct str suffix);

static inline bool str_starts_with(struct str s, struct str prefix)
{
    return prefix.len == 0 ||
           (s.ptr && s.len >= prefix.len && memcmp(s.ptr, prefix.ptr, prefix.len) == 0);
}

/* Where part first stands in s, or NULL. */
const char *str_find(struct str s, struct str part);

static inline bool str_contains(struct str s, struct str part)
{
    return str_find(s, part) != NULL;
}

/* If *s starts with prefix, removes it and returns true. */
bool str_consume(struct str *s, struct str prefix);

/* Splits at the first separator. Without one, *before is all of s, *after is empty and the
 * result is false. Either output may be the variable that s came from. */
bool str_cut(struct str s, char separator, struct str *before, struct str *after);

/* Reads decimal digits and nothing else. False if s is empty or the number exceeds max. */
bool str_to_uint(struct str s, uint64_t max, uint64_t *value);

/* A NUL-terminated heap copy, which its owner releases with str_free(). */
struct str str_clone(struct str s);
void str_free(struct str *s);

#endif
