/* A Mermaid flowchart. Node ids are numbers, so a config's text stands only in labels. */
#include "compiler/graph/graph.h"

#include <ctype.h>

/* Mermaid reads HTML, Markdown, icons and formulas in a label, so little is left as it is. */
static void add_text(struct buf *out, struct str text)
{
    AUTO(buf_release) struct buf printable = {0};
    utf8_add_printable(&printable, text);
    int32_t last = 0;
    for (struct str rest = buf_str(&printable); rest.len;) {
        int32_t c = utf8_next(&rest);
        bool is_plain = c < 0x80 && (isalnum(c) || strchr(" ,./-", c));
        bool is_within_word = c == '_' && last < 0x80 && isalnum(last);
        if (is_plain || is_within_word)
            buf_add_char(out, (char)c);
        else
            buf_printf(out, "#%d;", c);
        last = c;
    }
}

static void add_lines(struct buf *out, const struct strs *lines)
{
    VEC_EACH (line, lines) {
        add_text(out, *line);
        buf_add(out, STR("<br/>"));
    }
}

static void add_hubs(struct buf *out, const struct graph *graph)
{
    VEC_EACH (hub, &graph->channels) {
        buf_printf(out, "  c%u([\"", (*hub)->number);
        add_text(out, (*hub)->name);
        buf_printf(out, "\"])\n  style c%u fill:%s,stroke:none,color:#fff\n", (*hub)->number,
                   (*hub)->color);
    }
    VEC_EACH (hub, &graph->memories) {
        buf_printf(out, "  m%u%s\"", (*hub)->number, (*hub)->is_team ? "{{" : "[(");
        add_text(out, (*hub)->name);
        buf_add(out, (*hub)->is_team ? STR("\"}}\n") : STR("\")]\n"));
    }
}

static void add_agent(struct buf *out, const struct graph_agent *agent, uint32_t number)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs lines = graph_agent_lines(&arena, agent);
    buf_printf(out, "  a%u(\"<b>", number);
    add_text(out, agent->id);
    buf_add(out, STR("</b><br/>"));
    add_lines(out, &lines);
    buf_printf(out, "\")%s\n", agent->has_host_shell || agent->is_nobody ? ":::alert" : "");
    VEC_EACH (each, &agent->entries) {
        const struct graph_entry *entry = *each;
        buf_printf(out, "  c%u %s|\"", entry->channel->number, entry->is_unused ? "-.->" : "-->");
        add_lines(out, &entry->matches);
        buf_add(out, STR("<i>"));
        add_text(out, entry->senders);
        buf_printf(out, "</i>\"| a%u\n", number);
    }
    VEC_EACH (grant, &agent->grants) {
        const char *access = grant->write ? "read, write" : "read";
        buf_printf(out, "  a%u %s|%s| m%u\n", number, grant->write ? "==>" : "---",
                   grant->role ? grant->role : access, grant->memory->number);
    }
}

void graph_write_mermaid(struct buf *out, const struct graph *graph)
{
    buf_add(out, STR("---\nconfig:\n  flowchart:\n    wrappingWidth: 440\n---\n"
                     "flowchart LR\n  classDef alert stroke:#dc2626,stroke-width:2px\n"));
    add_hubs(out, graph);
    for (uint32_t i = 0; i < graph->agents.count; i++)
        add_agent(out, &graph->agents.items[i], i);
}
