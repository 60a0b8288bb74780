/* occ explain [RULE] */
#include "compiler/commands/command.h"
#include "compiler/lint/catalog.h"

static void list_rules(struct buf *out, const struct catalog *catalog)
{
    size_t width = 0;
    VEC_EACH (entry, catalog)
        width = size_max(width, entry->id.len);
    VEC_EACH (entry, catalog)
        buf_printf(out, "%-*s  %s\n", (int)width, entry->id.ptr, entry->summary.ptr);
}

static enum exit_status refuse(const struct catalog *catalog, const char *id)
{
    struct str nearest = catalog_nearest(catalog, str_from(id));
    if (nearest.len)
        return command_fail("there is no rule '%s'; did you mean '%s'?", id, nearest.ptr);
    return command_fail("there is no rule '%s'; 'occ explain' lists them", id);
}

static enum exit_status run(const struct invocation *invocation)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf out = {0};
    struct catalog catalog = catalog_read(&arena);
    if (invocation->file_count) {
        const struct catalog_entry *entry = catalog_find(&catalog, str_from(invocation->files[0]));
        if (!entry)
            return refuse(&catalog, invocation->files[0]);
        buf_printf(&out, "%s: %s\n", entry->id.ptr, entry->page.ptr);
    } else {
        list_rules(&out, &catalog);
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
