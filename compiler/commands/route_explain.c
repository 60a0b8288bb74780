/* The router gives the verdict. The table keeps only each cell's winner, so the losers are found
 * here by reading every row. */
#include "compiler/commands/route_explain.h"

#include "compiler/output/describe.h"
#include "stdlib/artifact/ids.h"

enum { ROWS_SHOWN = 10 }; /* of each kind */

struct explainer {
    struct unit *unit;
    const struct route_input *input;
    struct arena *arena;
    struct str account;
    struct str team_name;
};

static bool is_place(struct explainer *explainer, const struct match *match,
                     const struct peer *peer)
{
    const struct route_input *input = explainer->input;
    if (!peer_fits(peer, match->place))
        return false;
    if (match->place != PLACE_ROOM_NAME)
        return !place_is_exact(match->place) || strs_contain(&match->places, id_trim(peer->id));
    bool is_thread = peer == &input->peer && input->parent.kind != PEER_NONE;
    return !is_thread && strs_contain(&match->places, unicode_fold(explainer->arena, peer->name));
}

/* What the message has that a row of its channel does not allow, or NULL if the row matches. */
static const char *difference(struct explainer *explainer, const struct match *match)
{
    const struct route_input *input = explainer->input;
    if (match->account.len && !str_eq(match->account, explainer->account))
        return "another account";
    if (match->guild.len && !str_eq(match->guild, id_trim(input->guild_id)))
        return "not that server";
    if (match->team.len && !str_eq(match->team, id_trim(input->team_id)) &&
        !(match->team_name.len && str_eq(match->team_name, explainer->team_name)))
        return "not that workspace";
    if (!is_place(explainer, match, &input->peer) &&
        !(place_is_exact(match->place) && is_place(explainer, match, &input->parent)))
        return place_is_exact(match->place) ? "another place" : "another kind of chat";
    VEC_EACH (role, &input->roles) {
        if (strs_contain(&match->roles, *role))
            return NULL;
    }
    return match->roles.count ? "no such role" : NULL;
}

/* An artifact knows only the line; a config also knows the file. */
static void add_row(struct explainer *explainer, struct buf *out, uint32_t number)
{
    struct unit *unit = explainer->unit;
    struct arena *arena = explainer->arena;
    struct row row = table_row(unit->artifact, number, arena);
    const struct source *source =
        unit->program
            ? source_of(&unit->config.sources, ast_span(unit->program->bindings.items[number].node))
            : NULL;
    buf_printf(out, "%s (%s%s%u): %s, %s -> %s", describe_text(arena, row.binding).ptr,
               source ? describe_text(arena, source->path).ptr : "", source ? ":" : "line ",
               row.line, describe_text(arena, row.match.channel).ptr,
               describe_match(arena, &row.match).ptr,
               describe_agent(unit->artifact, row.agent).ptr);
}

static const char *why_it_lost(const struct program *program, const struct row *winner,
                               const struct row *loser, uint32_t winner_number, uint32_t number)
{
    if (match_tier(&winner->match) != match_tier(&loser->match))
        return "lower priority";
    if (number < winner_number)
        return "matches only the thread's parent";
    if (!program)
        return "later in the table";
    const struct binding *first = &program->bindings.items[winner_number];
    const struct binding *second = &program->bindings.items[number];
    return first->origin != second->origin ? "a weaker kind of binding"
           : first->rank != second->rank   ? "less specific"
                                           : "later in the file";
}

/* Lists the channel's other rows: those that match, or those that do not. */
static void add_others(struct explainer *explainer, struct buf *out, uint32_t won, bool matching)
{
    const struct artifact *artifact = explainer->unit->artifact;
    struct str channel = unicode_fold(explainer->arena, explainer->input->channel);
    struct row winner =
        won == NO_ROW ? (struct row){0} : table_row(artifact, won, explainer->arena);
    const char *label = matching ? "lost:" : "missed:";
    uint32_t count = 0;
    for (uint32_t i = 0; i < table_row_count(artifact); i++) {
        struct row row = table_row(artifact, i, explainer->arena);
        if (i == won || !str_eq(row.match.channel, channel))
            continue;
        const char *why = difference(explainer, &row.match);
        if (matching != !why || count++ >= ROWS_SHOWN)
            continue;
        buf_printf(out, "%-9s", label);
        add_row(explainer, out, i);
        buf_printf(out, " [%s]\n",
                   why ? why : why_it_lost(explainer->unit->program, &winner, &row, won, i));
    }
    if (count > ROWS_SHOWN)
        buf_printf(out, "%-9sand %u more\n", label, count - ROWS_SHOWN);
}

static void add_withheld(struct explainer *explainer, struct buf *out, struct strs tools,
                         const char *by)
{
    struct str names = strs_join(explainer->arena, &tools, STR(", "));
    if (tools.count)
        buf_printf(out, "without: %s [%s]\n", describe_text(explainer->arena, names).ptr, by);
}

static void add_admission(struct explainer *explainer, struct buf *out, const struct route *route,
                          const struct sender *sender)
{
    const struct artifact *artifact = explainer->unit->artifact;
    struct admission admission = admission_decide(artifact, explainer->input, sender);
    if (admission.verdict != ADMISSION_ADMIT) {
        buf_printf(out, "sender:  %s: %s\n",
                   admission.verdict == ADMISSION_PAIR ? "asked to pair" : "dropped",
                   admission.reason);
        return;
    }
    buf_printf(out, "sender:  admitted, %s: %s\n",
               admission.listed || route->trusted ? "trusted" : "as a guest", admission.reason);
    add_withheld(explainer, out, admission.withheld_tools, "the room's tool policy");
    if (route->agent != NO_AGENT)
        add_withheld(explainer, out,
                     admission_sender_withheld(artifact, route->agent, explainer->input, sender),
                     "tools.toolsBySender");
}

void route_explain(struct unit *unit, const struct route_input *input, const struct sender *sender,
                   struct buf *out)
{
    AUTO(arena_release) struct arena arena = {0};
    struct explainer explainer = {unit, input, &arena, route_account_id(&arena, input->account),
                                  unicode_fold(&arena, input->team_name)};
    struct route route;
    route_find(unit->artifact, input, &route);
    buf_printf(out, "agent:   %s\n", describe_agent(unit->artifact, route.agent).ptr);
    if (route.agent != NO_AGENT)
        buf_printf(out, "session: %s\n", describe_text(&arena, str_from(route.session_key)).ptr);
    if (route.row == NO_ROW) {
        buf_printf(out, "by:      %s\n",
                   route.agent == NO_AGENT ? "no binding matches, and there is no default agent"
                                           : "default, since no binding matches");
    } else {
        buf_printf(out, "by:      %s\nwon:     ", route.matched_by);
        add_row(&explainer, out, route.row);
        buf_add_char(out, '\n');
    }
    add_others(&explainer, out, route.row, true);
    add_others(&explainer, out, route.row, false);
    if (sender)
        add_admission(&explainer, out, &route, sender);
}
