#include "stdlib/artifact/ids.h"

static bool is_letter_or_digit(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

static bool is_slug_char(char c)
{
    return is_letter_or_digit(c) || c == '_' || c == '-';
}

struct str id_fold(struct str raw, char *out)
{
    struct str text = id_trim(raw);
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (c >= 0x80 || (c >= 'A' && c <= 'Z'))
            return unicode_lower(text, out);
    }
    return text;
}

bool id_is_slug(struct str id)
{
    for (size_t i = 0; i < id.len; i++) {
        if (!is_slug_char(id.ptr[i]))
            return false;
    }
    return id.len > 0;
}

/* A slug in the making. Dashes wait until something follows them, so none ends up at either end. */
struct slug {
    char *out;
    size_t len; /* before the cut to ID_SLUG_MAX */
    size_t waiting_dashes;
    bool in_gap;
    bool untouched; /* nothing was replaced or removed so far */
};

static void put(struct slug *slug, char c)
{
    if (slug->len < ID_SLUG_MAX)
        slug->out[slug->len] = c;
    slug->len++;
}

static void put_waiting_dashes(struct slug *slug)
{
    for (; slug->waiting_dashes; slug->waiting_dashes--)
        put(slug, '-');
}

static void add(struct slug *slug, char c)
{
    bool is_gap = !is_slug_char(c);
    if (is_gap || (!slug->len && !is_letter_or_digit(c)))
        slug->untouched = false;
    if (is_gap || c == '-') {
        slug->waiting_dashes += slug->len && !(is_gap && slug->in_gap);
    } else {
        put_waiting_dashes(slug);
        put(slug, c);
    }
    slug->in_gap = is_gap;
}

static struct str slug_of(struct str raw, char *out)
{
    if (raw.len <= ID_SLUG_MAX && id_is_slug(raw) && is_letter_or_digit(raw.ptr[0]))
        return raw;
    struct slug slug = {.untouched = true};
    slug.out = out;
    for (struct str rest = id_trim(raw); rest.len;) {
        char room[4 * UNICODE_LOWER_GROWTH];
        struct str start = rest;
        utf8_next(&rest);
        struct str lower = unicode_lower(str_first(start, start.len - rest.len), room);
        for (size_t i = 0; i < lower.len; i++)
            add(&slug, lower.ptr[i]);
    }
    /* An id that was valid but for its case keeps its last dashes. */
    if (slug.untouched && slug.len + slug.waiting_dashes <= ID_SLUG_MAX)
        put_waiting_dashes(&slug);
    return (struct str){out, size_min(slug.len, ID_SLUG_MAX)};
}

struct str id_agent(struct str raw, char out[static ID_SLUG_MAX])
{
    return str_or(slug_of(raw, out), STR(MAIN_AGENT));
}

struct str id_account(struct str raw, char out[static ID_SLUG_MAX])
{
    struct str id = raw.len ? slug_of(raw, out) : raw;
    bool reserved = str_eq(id, STR("__proto__")) || str_eq(id, STR("constructor")) ||
                    str_eq(id, STR("prototype"));
    return reserved || !id.len ? STR(DEFAULT_ACCOUNT) : id;
}
