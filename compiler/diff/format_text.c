/* For a terminal. Like diff(1), it prints nothing if there is no difference. */
#include "compiler/diff/diff.h"
#include "compiler/diff/message.h"
#include "compiler/output/example.h"
#include "compiler/output/output.h"

static void add_line(struct buf *out, const char *start, struct str text)
{
    buf_add(out, str_from(start));
    utf8_add_printable(out, text);
    buf_add_char(out, '\n');
    output_spill(out);
}

static struct str describe_destination(struct arena *arena, const struct routing *to)
{
    struct str by = to->binding.len ? arena_printf(arena, "%s, line %u", to->binding.ptr, to->line)
                                    : STR("no binding");
    if (!to->agent.len)
        return ARENA_CONCAT(arena, STR("nobody ("), by, STR(")"));
    return ARENA_CONCAT(arena, to->agent, str_from(to->trusted ? ", trusted" : ""),
                        STR(", session "), to->session, STR(" ("), by, STR(")"));
}

void diff_write_text(struct buf *out, const struct diff *diff)
{
    VEC_EACH (each, &diff->routes) {
        const struct route_change *change = *each;
        AUTO(arena_release) struct arena arena = {0};
        add_line(out, out->len ? "\nroute " : "route ", message_describe(&arena, &change->facts));
        add_line(out, "    such as ", example_options(&arena, &change->example, NULL));
        add_line(out, "  - ", describe_destination(&arena, &change->sides[BEFORE]));
        add_line(out, "  + ", describe_destination(&arena, &change->sides[AFTER]));
        if (change->has_more)
            add_line(out, "    ", STR("other bindings take more of these than are listed"));
    }
    VEC_EACH (each, &diff->agents) {
        const struct agent_change *agent = *each;
        buf_printf(out, "%sagent ", out->len ? "\n" : "");
        utf8_add_printable(out, agent->id);
        buf_printf(out, " (%s)\n", agent_change_status(agent));
        VEC_EACH (grant, &agent->grants) {
            buf_printf(out, "  %c %s", grant->gained ? '+' : '-', grant->kind);
            add_line(out, " ", grant->what);
        }
    }
    if (diff->incomplete)
        add_line(out, out->len ? "\n" : "", STR(DIFF_INCOMPLETE));
}
