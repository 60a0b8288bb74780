/* occ graph FILE */
#include "compiler/graph/graph.h"
#include "compiler/commands/pipeline.h"

enum { FORMAT };

static const struct command_option options[] = {
    [FORMAT] = {"format", "NAME", "of the picture: mermaid dot html", 0},
    {0},
};

static const char *const format_names[] = {"mermaid", "dot", "html", NULL};
static graph_writer *const writers[] = {graph_write_mermaid, graph_write_dot, graph_write_html};

static enum exit_status run(const struct invocation *invocation)
{
    size_t format = 0;
    AUTO(unit_release) struct unit unit = {0};
    enum exit_status status = unit_open_config(invocation, FORMAT, format_names, &format, &unit);
    if (status != EXIT_FINE)
        return status;

    AUTO(buf_release) struct buf out = {0};
    writers[format](&out, graph_build(&unit.config.arena, unit.program));
    command_print(buf_str(&out));
    return EXIT_FINE;
}

const struct command command_graph = {
    .name = "graph",
    .usage = "graph FILE",
    .summary = "Draw channels, bindings, agents, tools and shared memory",
    .options = options,
    .takes_target = true,
    .least_files = 1,
    .most_files = 1,
    .run = run,
};
