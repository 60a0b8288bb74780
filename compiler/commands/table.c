/* occ table FILE */
#include "compiler/commands/pipeline.h"
#include "compiler/diagnostics/report.h"
#include "compiler/output/describe.h"

#include <unistd.h>
#include <utf8proc.h>

enum column { PRIORITY, CHANNEL, MATCHES, AGENT, LINE, COLUMN_COUNT };

enum { WIDEST_COLUMN = 60 }; /* a longer cell overflows, so that one does not widen every row */

static const char *const priorities[] = {
    [TIER_PEER] = "1 exact place", [TIER_KIND] = "2 kind of chat", [TIER_GUILD_ROLES] = "3 general",
    [TIER_GUILD] = "3 general",    [TIER_TEAM] = "3 general",      [TIER_ACCOUNT] = "3 general",
    [TIER_CHANNEL] = "3 general",  [TIER_DEFAULT] = "4 default",
};

struct line {
    struct str cells[COLUMN_COUNT];
};

struct grid {
    struct arena *arena;
    VEC(struct line) lines;
    size_t widths[COLUMN_COUNT];
    bool color;
};

static size_t width_of(struct str text)
{
    size_t width = 0;
    while (text.len)
        width += (size_t)utf8proc_charwidth(utf8_next(&text));
    return width;
}

static void add_line(struct grid *grid, struct line line)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        grid->widths[i] =
            size_max(grid->widths[i], size_min(width_of(line.cells[i]), WIDEST_COLUMN));
    *VEC_PUSH(grid->arena, &grid->lines) = line;
}

static void add_row(struct grid *grid, const struct artifact *artifact, uint32_t number)
{
    struct arena *arena = grid->arena;
    struct row row = table_row(artifact, number, arena);
    struct str agent = describe_agent(artifact, row.agent);
    struct line line = {{
        [PRIORITY] = str_from(priorities[match_tier(&row.match)]),
        [CHANNEL] = describe_text(arena, row.match.channel),
        [MATCHES] = describe_match(arena, &row.match),
        [AGENT] = row.trusted ? arena_printf(arena, "%s (trusted)", agent.ptr) : agent,
        [LINE] = row.line ? arena_printf(arena, "%u", row.line) : STR(""),
    }};
    add_line(grid, line);
}

static void print_rule(const struct grid *grid, const char *left, const char *middle,
                       const char *right)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        command_print(str_from(i ? middle : left));
        for (size_t k = 0; k < grid->widths[i] + 2; k++)
            command_print(STR("─"));
    }
    command_print(str_from(right));
    command_print(STR("\n"));
}

static void print_line(const struct grid *grid, struct line line, bool is_heading)
{
    AUTO(buf_release) struct buf out = {0};
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        int padding = (int)(grid->widths[i] - size_min(width_of(line.cells[i]), grid->widths[i]));
        bool bold = grid->color && (is_heading || i == AGENT);
        bool to_right = i == LINE;
        buf_printf(&out, "│ %*s%s%.*s%s%*s ", to_right ? padding : 0, "", bold ? "\033[1m" : "",
                   STR_ARG(line.cells[i]), bold ? "\033[0m" : "", to_right ? 0 : padding, "");
    }
    buf_add(&out, STR("│\n"));
    command_print(buf_str(&out));
}

static void print_grid(const struct grid *grid)
{
    const struct line *lines = grid->lines.items;
    print_rule(grid, "╭", "┬", "╮");
    for (uint32_t i = 0; i < grid->lines.count; i++) {
        struct line line = lines[i];
        if (i && str_eq(line.cells[PRIORITY], lines[i - 1].cells[PRIORITY]))
            line.cells[PRIORITY] = STR("");
        else if (i)
            print_rule(grid, "├", "┼", "┤");
        print_line(grid, line, i == 0);
    }
    print_rule(grid, "╰", "┴", "╯");
}

static enum exit_status run(const struct invocation *invocation)
{
    AUTO(unit_release) struct unit unit = {0};
    enum exit_status status = unit_open(&unit, invocation);
    if (status != EXIT_FINE)
        return status;

    AUTO(arena_release) struct arena arena = {0};
    struct grid grid = {.arena = &arena, .color = report_wants_color(STDOUT_FILENO)};
    add_line(&grid, (struct line){{STR("Priority"), STR("Channel"), STR("Matches"), STR("Agent"),
                                   STR("Line")}});
    for (uint32_t i = 0; i < table_row_count(unit.artifact); i++)
        add_row(&grid, unit.artifact, i);
    struct str fallback = describe_agent(unit.artifact, artifact_default_agent(unit.artifact));
    add_line(&grid, (struct line){{str_from(priorities[TIER_DEFAULT]), STR("any"),
                                   STR("everything else"), fallback, STR("")}});
    print_grid(&grid);
    return EXIT_FINE;
}

const struct command command_table = {
    .name = "table",
    .usage = "table FILE",
    .summary = "Print the decision table; the first row that matches wins",
    .takes_target = true,
    .least_files = 1,
    .most_files = 1,
    .run = run,
};
