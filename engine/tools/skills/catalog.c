#include "engine/tools/skills/catalog.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/sandbox/workspace.h"
#include "engine/tools/skills/search.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

enum { FRESH_MS = 1000, NAME_CHARS = 64, DESCRIPTION_CHARS = 1024, LIST_BYTES = 30000 };

#define INTRODUCTION                                                                               \
    "## Skills\n\nIf one of these fits the task, read its file first and follow it. In that "      \
    "file, {baseDir} and relative paths mean its folder.\n\n"

struct skill_catalog {
    struct tool_host *host;
    struct arena arena;
    struct found_skills skills;
    int64_t stale_at_ms;
    uint64_t reported; /* a hash of the problems that were last logged */
};

struct skill_catalog *skill_catalog_new(struct tool_host *host)
{
    struct skill_catalog *catalog = ARENA_NEW(host->arena, struct skill_catalog);
    catalog->host = host;
    return catalog;
}

static void fit_into_prompt(struct found_skills *skills)
{
    size_t total = 0;
    VEC_EACH (skill, skills) {
        skill->name = utf8_first_chars(skill->name, NAME_CHARS);
        skill->description = utf8_first_chars(skill->description, DESCRIPTION_CHARS);
        if (skill->problem.len)
            continue;
        total += skill->name.len + skill->description.len + skill->path.len;
        if (total > LIST_BYTES)
            skill->problem = STR("the list is full; name the skills that this agent needs");
    }
}

static void report_problems(struct skill_catalog *catalog)
{
    const struct manifest *manifest = &catalog->host->launch->manifest;
    uint64_t hash = 0;
    VEC_EACH (skill, &catalog->skills) {
        if (skill->problem.len)
            hash = hash_str(skill->problem, hash_str(skill->path, hash));
    }
    VEC_EACH (skill, &catalog->skills) {
        if (skill->problem.len && hash != catalog->reported)
            log_warning("skill left out", LOG_STR("agent", manifest->id),
                        LOG_STR("folder", manifest->skill_search.folders.items[skill->folder]),
                        LOG_STR("file", skill->path), LOG_STR("cause", skill->problem));
    }
    catalog->reported = hash;
}

static void refresh(struct skill_catalog *catalog)
{
    if (clock_steady_ms() < catalog->stale_at_ms)
        return;
    arena_release(&catalog->arena);
    catalog->skills = skill_search_run(catalog->host, &catalog->arena);
    fit_into_prompt(&catalog->skills);
    report_problems(catalog);
    catalog->stale_at_ms = clock_steady_ms() + FRESH_MS;
}

/* On one line, so that a description cannot pass for another part of the prompt. */
static void add_line(struct buf *out, struct str text)
{
    for (struct str line; text.len;) {
        bool more = str_cut(text, '\n', &line, &text);
        json_add_escaped(out, line);
        buf_add(out, more ? STR(" ") : STR("\\n"));
    }
}

void skill_catalog_write(struct skill_catalog *catalog, const struct turn_request *turn,
                         struct buf *out)
{
    AUTO(arena_release) struct arena arena = {0};
    size_t start = out->len;
    refresh(catalog);
    VEC_EACH (skill, &catalog->skills) {
        if (skill->problem.len)
            continue;
        if (out->len == start)
            json_add_escaped(out, STR(INTRODUCTION));
        struct str folder =
            workspace_skill_folder(catalog->host->launch, turn, skill->folder, &arena);
        add_line(out, arena_printf(&arena, "- %.*s (%.*s/%s): %.*s", STR_ARG(skill->name),
                                   STR_ARG(folder), skill->path.ptr, STR_ARG(skill->description)));
    }
    if (out->len > start)
        buf_add(out, STR("\\n"));
}
