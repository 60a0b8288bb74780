/* occ explain [RULE] */
#include "compiler/commands/command.h"
#include "compiler/diagnostics/rule_docs.h"

static void list_rules(struct buf *out, const struct rule_docs *docs)
{
    size_t width = 0;
    VEC_EACH (entry, docs)
        width = size_max(width, entry->id.len);
    VEC_EACH (entry, docs)
        buf_printf(out, "%-*s  %s\n", (int)width, entry->id.ptr, entry->summary.ptr);
}

static enum exit_status refuse(const struct rule_docs *docs, const char *id)
{
    struct str nearest = rule_docs_nearest(docs, str_from(id));
    if (nearest.len)
        return command_fail("there is no rule '%s'; did you mean '%s'?", id, nearest.ptr);
    return command_fail("there is no rule '%s'; 'occ explain' lists them", id);
}

static enum exit_status run(const struct invocation *invocation)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf out = {0};
    struct rule_docs docs = rule_docs_read(&arena);
    if (invocation->file_count) {
        const struct rule_doc *entry = rule_docs_find(&docs, str_from(invocation->files[0]));
        if (!entry)
            return refuse(&docs, invocation->files[0]);
        buf_printf(&out, "%s: %s\n", entry->id.ptr, entry->page.ptr);
    } else {
        list_rules(&out, &docs);
    }
    command_print(buf_str(&out));
    return EXIT_FINE;
}

const struct command command_explain = {
    .name = "explain",
    .usage = "explain [RULE]",
    .summary = "Print a rule's page, or list the rules",
    .most_files = 1,
    .run = run,
};
