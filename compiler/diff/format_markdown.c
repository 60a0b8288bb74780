/* For a pull request. A config's text stands only in code spans, where GitHub makes no markup, link
 * or mention of it. */
#include "compiler/diff/diff.h"
#include "compiler/diff/message.h"
#include "compiler/output/example.h"

/* GitHub refuses a comment of more than 65,536 characters. */
enum { TABLE_BYTES = 24000, SPAN_BYTES = 300 };

static void add_code(struct buf *out, struct str text)
{
    AUTO(buf_release) struct buf printable = {0};
    utf8_add_printable(&printable, text);
    struct str shown = utf8_first_bytes(buf_str(&printable), SPAN_BYTES);
    buf_add_char(out, '`');
    for (size_t i = 0; i < shown.len; i++) {
        /* These would end the span or the table's cell. */
        if (shown.ptr[i] == '`' || shown.ptr[i] == '|')
            buf_printf(out, "\\x%02x", (unsigned)shown.ptr[i]);
        else
            buf_add_char(out, shown.ptr[i]);
    }
    buf_add(out, shown.len < printable.len ? STR("...`") : STR("`"));
}

static void add_destination(struct buf *out, const struct route_change *change, enum side side)
{
    const struct routing *to = &change->sides[side];
    bool keeps_agent = str_eq(change->sides[BEFORE].agent, change->sides[AFTER].agent);
    bool keeps_session = str_eq(change->sides[BEFORE].session, change->sides[AFTER].session);
    if (to->agent.len)
        add_code(out, keeps_agent && !keeps_session ? to->session : to->agent);
    else
        buf_add(out, STR("nobody"));
    if (to->trusted)
        buf_add(out, STR(", **trusted**"));
    if (to->binding.len)
        buf_printf(out, " (line %u)", to->line);
    buf_add(out, STR(" | "));
}

static void add_omitted(struct buf *out, size_t count)
{
    if (count)
        buf_printf(out, "\nAnd %zu more, which `occ diff --format text` lists.\n", count);
}

static void add_routes(struct buf *out, const struct diff *diff)
{
    buf_add(out, STR("### Conversations\n\n| Conversations | Before | After | Example for "
                     "`occ route` |\n|---|---|---|---|\n"));
    uint32_t shown = 0;
    for (size_t end = out->len + TABLE_BYTES; shown < diff->routes.count && out->len < end;) {
        AUTO(arena_release) struct arena arena = {0};
        const struct route_change *change = diff->routes.items[shown++];
        buf_add(out, STR("| "));
        add_code(out, message_describe(&arena, &change->facts));
        buf_add(out,
                change->has_more ? STR(" (other bindings take more of these) | ") : STR(" | "));
        add_destination(out, change, BEFORE);
        add_destination(out, change, AFTER);
        add_code(out, example_options(&arena, &change->example, NULL));
        buf_add(out, STR(" |\n"));
    }
    add_omitted(out, diff->routes.count - shown);
}

static void add_agents(struct buf *out, const struct diff *diff)
{
    buf_printf(out, "%s### Access\n\n| Agent | Change | What |\n|---|---|---|\n",
               out->len ? "\n" : "");
    size_t end = out->len + TABLE_BYTES;
    size_t omitted = 0;
    VEC_EACH (each, &diff->agents) {
        const struct agent_change *agent = *each;
        VEC_EACH (grant, &agent->grants) {
            if (out->len >= end) {
                omitted++;
                continue;
            }
            buf_add(out, STR("| "));
            if (grant == agent->grants.items) {
                add_code(out, agent->id);
                buf_printf(out, " (%s)", agent_change_status(agent));
            }
            buf_printf(out, " | %s %s | ", grant->gained ? "**gains**" : "loses", grant->kind);
            add_code(out, grant->what);
            buf_add(out, STR(" |\n"));
        }
    }
    add_omitted(out, omitted);
}

void diff_write_markdown(struct buf *out, const struct diff *diff)
{
    if (diff->routes.count)
        add_routes(out, diff);
    if (diff->agents.count)
        add_agents(out, diff);
    if (diff->incomplete)
        buf_printf(out, "%s**" DIFF_INCOMPLETE "**\n", out->len ? "\n" : "");
    if (!out->len)
        buf_add(out, STR("No conversation changes its route, and no agent its access, model, "
                         "prompt or jobs. Other settings are not compared.\n"));
}
