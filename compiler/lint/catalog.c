#include "compiler/lint/catalog.h"

#include "compiler/config/suggest.h"
#include "stdlib/base/unicode.h"

EMBED(catalog_lint_manual, "doc/rules.md");
EMBED(catalog_config_manual, "doc/config-rules.md");

/* Removes the text up to the next heading. */
static struct str take_section(struct str *rest)
{
    const char *end = str_find(*rest, STR("\n#"));
    struct str section = str_first(*rest, end ? (size_t)(end - rest->ptr) + 1 : rest->len);
    *rest = str_skip(*rest, section.len);
    return section;
}

static void add_manual(struct arena *arena, struct catalog *catalog, struct str manual)
{
    while (manual.len) {
        struct str section = take_section(&manual);
        struct str id;
        struct str summary;
        struct str details;
        if (!str_consume(&section, STR("## ")))
            continue;
        str_cut(section, '\n', &id, &section);
        section = unicode_trim(section);
        str_cut(section, '\n', &summary, &details);
        *VEC_PUSH(arena, catalog) = (struct catalog_entry){
            arena_copy(arena, id), arena_copy(arena, summary), arena_copy(arena, section)};
    }
}

struct catalog catalog_read(struct arena *arena)
{
    struct catalog catalog = {0};
    add_manual(arena, &catalog, str_from(catalog_lint_manual));
    add_manual(arena, &catalog, str_from(catalog_config_manual));
    return catalog;
}

const struct catalog_entry *catalog_find(const struct catalog *catalog, struct str id)
{
    VEC_EACH (entry, catalog) {
        if (str_eq(entry->id, id))
            return entry;
    }
    return NULL;
}

struct str catalog_nearest(const struct catalog *catalog, struct str id)
{
    struct suggestion suggestion = {.typed = id};
    VEC_EACH (entry, catalog)
        suggest_consider(&suggestion, entry->id);
    return suggestion.best;
}
