#include "compiler/diagnostics/rule_docs.h"

#include "compiler/diagnostics/suggest.h"
#include "stdlib/base/unicode.h"

EMBED(rule_docs_lint_manual, "doc/rules.md");
EMBED(rule_docs_config_manual, "doc/config-rules.md");

/* Removes the text up to the next heading. */
static struct str take_section(struct str *rest)
{
    const char *end = str_find(*rest, STR("\n#"));
    struct str section = str_first(*rest, end ? (size_t)(end - rest->ptr) + 1 : rest->len);
    *rest = str_skip(*rest, section.len);
    return section;
}

static void add_manual(struct arena *arena, struct rule_docs *docs, struct str manual)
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
        *VEC_PUSH(arena, docs) = (struct rule_doc){
            arena_copy(arena, id), arena_copy(arena, summary), arena_copy(arena, section)};
    }
}

struct rule_docs rule_docs_read(struct arena *arena)
{
    struct rule_docs docs = {0};
    add_manual(arena, &docs, str_from(rule_docs_lint_manual));
    add_manual(arena, &docs, str_from(rule_docs_config_manual));
    return docs;
}

const struct rule_doc *rule_docs_find(const struct rule_docs *docs, struct str id)
{
    VEC_EACH (entry, docs) {
        if (str_eq(entry->id, id))
            return entry;
    }
    return NULL;
}

struct str rule_docs_nearest(const struct rule_docs *docs, struct str id)
{
    struct suggestion suggestion = {.typed = id};
    VEC_EACH (entry, docs)
        suggest_consider(&suggestion, entry->id);
    return suggestion.best;
}
