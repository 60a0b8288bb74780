/* One page with no script, which loads nothing. It is drawn like a metro map: each agent has a row,
 * and each channel or namespace a line that runs down beside the rows and stops at those that use
 * it. So the browser does the layout, and no line crosses a box however many agents there are. */
#include "compiler/graph/graph.h"
#include "compiler/output/output.h"

EMBED(graph_page_style, "compiler/graph/page.css");

/* Further hubs have no line. Every stop names its hub anyway. */
enum { LANES_MAX = 12 };

static void open_lane(struct buf *out, const char *classes, const struct graph_hub *hub)
{
    buf_printf(out, "<div class=\"%s%s\" style=\"--lane:%zu;--color:%s\">", classes,
               hub->number < LANES_MAX ? "" : " laneless", size_min(hub->number, LANES_MAX),
               hub->color);
}

static void add_hubs(struct buf *out, const struct graph_hubs *hubs, const char *side)
{
    buf_printf(out, "<div class=\"%s\">\n", side);
    for (size_t i = 0; i < size_min(hubs->count, LANES_MAX); i++) {
        open_lane(out, "hub", hubs->items[i]);
        MARKUP(out, "<span>%</span></div>\n", hubs->items[i]->name);
    }
    buf_add(out, STR("</div>\n"));
}

static void add_entry(struct buf *out, const struct graph_entry *entry)
{
    open_lane(out, entry->is_unused ? "stop unused" : "stop", entry->channel);
    MARKUP(out, "<div class=\"box\"><b>%</b> <i class=\"%\">%</i>", entry->channel->name,
           entry->is_public ? STR("public") : STR(""), entry->senders);
    VEC_EACH (match, &entry->matches)
        MARKUP(out, "<p>%</p>", *match);
    buf_add(out, STR("</div></div>\n"));
}

static void add_card(struct buf *out, const struct graph_agent *agent)
{
    MARKUP(out, "<div class=\"agent%\"><h2>%</h2> <span>%</span><p>",
           agent->has_host_shell || agent->is_nobody ? STR(" alert") : STR(""), agent->id,
           agent->model);
    VEC_EACH (note, &agent->notes)
        MARKUP(out, "%%", note == agent->notes.items ? STR("") : STR(" · "), *note);
    buf_add(out,
            agent->has_host_shell ? STR(" · <b>shell on the host</b></p><ul>") : STR("</p><ul>"));
    VEC_EACH (tool, &agent->tools)
        MARKUP(out, "<li>%</li>", *tool);
    buf_add(out, STR("</ul></div>\n"));
}

static void add_row(struct buf *out, const struct graph_agent *agent)
{
    buf_add(out, STR("<section><div class=\"in\">\n"));
    VEC_EACH (entry, &agent->entries)
        add_entry(out, *entry);
    buf_add(out,
            agent->entries.count ? STR("</div>\n") : STR("<em>no channel leads here</em></div>\n"));
    add_card(out, agent);
    buf_add(out, STR("<div class=\"out\">\n"));
    VEC_EACH (grant, &agent->grants) {
        struct str access = grant->write ? STR("read and write") : STR("read");
        open_lane(out, "stop", grant->memory);
        MARKUP(out, "<div class=\"box\"><b>%</b><p>%</p></div></div>\n", grant->memory->name,
               str_or(str_from(grant->role), access));
    }
    buf_add(out, STR("</div></section>\n"));
}

void graph_write_html(struct buf *out, const struct graph *graph)
{
    MARKUP(out,
           "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" "
           "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
           "<meta name=\"viewport\" content=\"width=device-width\">\n<title>%</title>\n",
           graph->title);
    buf_printf(out, "<style>\n%s</style>\n", graph_page_style);
    MARKUP(out, "<h1>%</h1>\n", graph->title);
    buf_printf(out, "<main class=\"%s\" style=\"--channels:%zu;--memories:%zu\">\n",
               graph->memories.count ? "" : "no-memory", size_min(graph->channels.count, LANES_MAX),
               size_min(graph->memories.count, LANES_MAX));
    buf_add(out, STR("<section class=\"titles\"><div>Channels and bindings</div>"
                     "<div>Agents and tools</div><div class=\"out\">Shared memory and "
                     "teams</div></section>\n"
                     "<section class=\"hubs\">\n"));
    add_hubs(out, &graph->channels, "in");
    buf_add(out, STR("<div></div>\n"));
    add_hubs(out, &graph->memories, "out");
    buf_add(out, STR("</section>\n"));
    VEC_EACH (agent, &graph->agents)
        add_row(out, agent);
    buf_add(out, STR("</main>\n</html>\n"));
}
