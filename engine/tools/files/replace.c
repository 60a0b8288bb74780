#include "engine/tools/files/replace.h"

#include "engine/text/lines.h"

#include <stdlib.h>

/* Offsets count a line ending as one byte. */
struct place {
    size_t start;
    size_t end;
    size_t index; /* of its replacement */
};

static int by_start(const void *a, const void *b)
{
    const struct place *first = a;
    const struct place *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

static bool locate(struct str plain, struct str old_text, struct place *place, struct error *error)
{
    AUTO(buf_release) struct buf wanted = {0};
    text_add(&wanted, old_text, STR("\n"));
    if (!wanted.len)
        return error_set(error, "oldText is empty");
    enum text_match match = text_find(plain, buf_str(&wanted), &place->start);
    place->end = place->start + wanted.len;
    if (match == TEXT_AMBIGUOUS)
        return error_set(error, "oldText occurs more than once; add some of the text around it");
    return match == TEXT_UNIQUE ||
           error_set(error, "oldText was not found; it must match exactly, white space included");
}

/* Removes and returns count bytes, with a line ending counted as one. */
static struct str take(struct str *text, size_t count)
{
    size_t len = 0;
    for (; count > 0 && len < text->len; count--)
        len += text->ptr[len] == '\r' && len + 1 < text->len && text->ptr[len + 1] == '\n' ? 2 : 1;
    struct str taken = str_first(*text, len);
    *text = str_skip(*text, len);
    return taken;
}

bool replace_all(struct str content, const struct replacements *replacements, struct buf *out,
                 struct error *error)
{
    struct place places[MAX_REPLACEMENTS] = {0};
    size_t count = replacements->count;
    if (!count || count > MAX_REPLACEMENTS)
        return error_set(error, "give 1 to %d edits", MAX_REPLACEMENTS);
    AUTO(buf_release) struct buf plain = {0};
    text_add(&plain, content, STR("\n"));
    for (size_t i = 0; i < count; i++) {
        places[i].index = i;
        if (!locate(buf_str(&plain), replacements->items[i].old_text, &places[i], error))
            return error_wrap(error, "edits[%zu]", i);
    }
    qsort(places, count, sizeof *places, by_start);

    struct str usual_ending = text_ending(content);
    for (size_t i = 0, done = 0; i < count; done = places[i++].end) {
        if (places[i].start < done)
            return error_set(error, "edits[%zu] and edits[%zu] overlap", places[i - 1].index,
                             places[i].index);
        buf_add(out, take(&content, places[i].start - done));
        struct str ending = str_contains(content, STR("\n")) ? text_ending(content) : usual_ending;
        text_add(out, replacements->items[places[i].index].new_text, ending);
        take(&content, places[i].end - places[i].start);
    }
    buf_add(out, content);
    return true;
}
