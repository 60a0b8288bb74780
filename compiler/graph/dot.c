/* A Graphviz digraph. Node ids are numbers, so a config's text stands only in labels. */
#include "compiler/graph/graph.h"
#include "compiler/output/output.h"

/* Graphviz expands \N and the like even in an HTML label. */
static void add_text(struct buf *out, struct str text)
{
    AUTO(buf_release) struct buf markup = {0};
    markup_add(&markup, text);
    for (size_t i = 0; i < markup.len; i++)
        buf_add(out, markup.data[i] == '\\' ? STR("\\\\") : (struct str){&markup.data[i], 1});
}

static void add_lines(struct buf *out, const struct strs *lines)
{
    VEC_EACH (line, lines) {
        add_text(out, *line);
        buf_add(out, STR("<br align=\"left\"/>"));
    }
}

static void add_hubs(struct buf *out, const struct graph *graph)
{
    VEC_EACH (hub, &graph->channels) {
        buf_printf(out,
                   "  c%u [color=\"%s\", fillcolor=\"%s\", fontcolor=white, fontsize=14, label=<",
                   (*hub)->number, (*hub)->color, (*hub)->color);
        add_text(out, (*hub)->name);
        buf_add(out, STR(">];\n"));
    }
    VEC_EACH (hub, &graph->memories) {
        buf_printf(out, "  m%u [shape=%s, style=filled, fillcolor=\"#f1f5f9\", label=<",
                   (*hub)->number, (*hub)->is_team ? "hexagon" : "cylinder");
        add_text(out, (*hub)->name);
        buf_add(out, STR(">];\n"));
    }
}

static void add_entry(struct buf *out, const struct graph_entry *entry, uint32_t agent,
                      uint32_t number)
{
    const char *color = entry->channel->color;
    const char *style = entry->is_unused ? "dashed" : "solid";
    buf_printf(out, "  b%u_%u [style=%s, color=\"%s\", label=<", agent, number, style, color);
    add_lines(out, &entry->matches);
    buf_add(out, STR("<i>"));
    add_text(out, entry->senders);
    buf_add(out, STR("</i><br align=\"left\"/>>];\n"));
    buf_printf(out, "  c%u:e -> b%u_%u:w [style=%s, color=\"%s\", arrowhead=none];\n",
               entry->channel->number, agent, number, style, color);
    buf_printf(out, "  b%u_%u:e -> a%u [style=%s, color=\"%s\", weight=20];\n", agent, number,
               agent, style, color);
}

static void add_agent(struct buf *out, const struct graph_agent *agent, uint32_t number)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs lines = graph_agent_lines(&arena, agent);
    buf_printf(out, "  a%u [%slabel=<<font point-size=\"14\"><b>", number,
               agent->has_host_shell || agent->is_nobody ? "color=\"#dc2626\", penwidth=2, " : "");
    add_text(out, agent->id);
    buf_add(out, STR("</b></font><br align=\"left\"/>"));
    add_lines(out, &lines);
    buf_add(out, STR(">];\n"));
    for (uint32_t i = 0; i < agent->entries.count; i++)
        add_entry(out, agent->entries.items[i], number, i);
    VEC_EACH (grant, &agent->grants) {
        const char *access = grant->write ? "write" : "read";
        buf_printf(out, "  a%u:e -> m%u:w [taillabel=\"%s\", dir=%s];\n", number,
                   grant->memory->number, grant->role ? grant->role : access,
                   grant->write ? "both" : "back");
    }
}

void graph_write_dot(struct buf *out, const struct graph *graph)
{
    /* Long fans of edges need room to stay apart. */
    buf_printf(out, "digraph occ {\n  graph [rankdir=LR, ranksep=%zu, nodesep=0.2, pad=0.3];\n",
               size_min(1 + graph->agents.count / 20, 3));
    buf_add(out, STR("  node [shape=box, style=\"rounded,filled\", fillcolor=white, "
                     "color=\"#64748b\", fontname=Helvetica, fontsize=11, margin=\"0.18,0.1\"];\n"
                     "  edge [color=\"#64748b\", fontname=Helvetica, fontsize=10, "
                     "labeldistance=3, arrowsize=0.7];\n"));
    add_hubs(out, graph);
    for (uint32_t i = 0; i < graph->agents.count; i++)
        add_agent(out, &graph->agents.items[i], i);
    buf_add(out, STR("  {rank=same;"));
    for (uint32_t i = 0; i < graph->agents.count; i++)
        buf_printf(out, " a%u;", i);
    buf_add(out, STR("}\n}\n"));
}
