#include "stdlib/prelude/catalogue/names.h"

#include "stdlib/base/unicode.h"

#include <ctype.h>
#include <limits.h>

static bool is_number(struct str word)
{
    uint64_t value;
    return str_to_uint(word, UINT64_MAX, &value);
}

/* What follows the last separator, or all of the text. */
static struct str last_part(struct str text, char separator)
{
    const char *found = memrchr(str_ptr(text), separator, text.len);
    return found ? str_skip(text, (size_t)(found - text.ptr) + 1) : text;
}

static bool drop_last_word(struct str *name)
{
    size_t len = last_part(*name, '-').len;
    if (len == name->len)
        return false;
    name->len -= len + 1;
    return true;
}

/* Bedrock puts a region and a vendor before a name, each with a dot. A dot in a version follows a
 * digit. */
static bool cut_qualifier(struct str id, struct str *rest)
{
    struct str qualifier;
    if (!str_cut(id, '.', &qualifier, rest))
        return false;
    for (size_t i = 0; i < qualifier.len; i++) {
        if (isdigit((unsigned char)qualifier.ptr[i]))
            return false;
    }
    return true;
}

struct str bedrock_plain_id(struct str id)
{
    struct str rest;
    struct str model;
    if (!cut_qualifier(id, &rest))
        return id;
    if (cut_qualifier(rest, &model))
        id = rest;
    struct str revision = last_part(id, '-');
    if (str_contains(revision, STR(":")) || str_is(revision, "v1"))
        drop_last_word(&id);
    return id;
}

/* As in deepseek.v3.2, where the vendor is all the name that there is. */
static bool is_bare_version(struct str name)
{
    return name.len > 1 && (name.ptr[0] == 'v' || name.ptr[0] == 'r') &&
           isdigit((unsigned char)name.ptr[1]);
}

struct str model_name_of(struct arena *arena, struct str id)
{
    struct str plain = bedrock_plain_id(last_part(unicode_fold(arena, id), '/'));
    struct str rest;
    if (cut_qualifier(plain, &rest) && !is_bare_version(rest))
        plain = rest;
    char *name = ARENA_ARRAY(arena, char, plain.len + 1);
    for (size_t i = 0; i < plain.len; i++)
        name[i] = (char)(strchr("._:@ ", plain.ptr[i]) ? '-' : plain.ptr[i]);
    return (struct str){name, plain.len};
}

static bool is_date(struct str word)
{
    return word.len >= strlen("MMDD") && is_number(word);
}

bool model_name_drop_snapshot(struct str *name)
{
    struct str rest = *name;
    struct str word = last_part(rest, '-');
    if (is_date(word) || str_is(word, "latest") || str_is(word, "preview") || str_is(word, "exp"))
        return drop_last_word(name);
    for (int i = 0; i < 2; i++) { /* the day and the month of 2024-08-06 */
        word = last_part(rest, '-');
        if (word.len != 2 || !is_number(word) || !drop_last_word(&rest))
            return false;
    }
    if (!is_date(last_part(rest, '-')) || !drop_last_word(&rest))
        return false;
    *name = rest;
    return true;
}

bool model_name_drop_word(struct str *name)
{
    return !is_number(last_part(*name, '-')) && drop_last_word(name);
}

bool model_name_holds(struct str name, struct str whole_words)
{
    for (struct str word; name.len; str_cut(name, '-', &word, &name)) {
        struct str rest = name;
        if (str_consume(&rest, whole_words) && (!rest.len || rest.ptr[0] == '-'))
            return true;
    }
    return false;
}

unsigned model_name_version(struct str name)
{
    enum { HIGHEST_PART = 99 };
    struct str rest = name;
    while (rest.len && !isdigit((unsigned char)rest.ptr[0]))
        rest = str_skip(rest, 1);
    struct str word;
    uint64_t major;
    uint64_t minor;
    str_cut(rest, '-', &word, &rest);
    if (!str_to_uint(word, HIGHEST_PART, &major))
        return str_ends_with(name, STR("-latest")) && !word.len ? UINT_MAX : 0;
    str_cut(rest, '-', &word, &rest);
    if (word.len > 2 || !str_to_uint(word, HIGHEST_PART, &minor))
        minor = 0;
    return (unsigned)MODEL_VERSION(major, minor);
}
