/* Bindings that several others shadow together: one for each account that exists, or one for direct
 * messages and one for rooms. They would still win a message that cannot arrive. */
#include "compiler/lint/rows.h"
#include "compiler/lower/cells.h"

enum { TRIES_PER_ROW = 16, SPARE_TRIES = 20000 };

struct cover {
    struct lint *lint;
    const struct binding *row;
    uint64_t *tries;            /* left for all rows */
    struct route_input example; /* one that goes to another agent */
    VEC(const struct binding *) winners;
};

static bool loses(struct cover *cover, struct route_input message, enum peer_kind kind)
{
    const struct topology *topology = cover->lint->topology;
    message.peer.kind = kind;
    message.peer.id = str_or(message.peer.id, topology->other);
    if (!peer_fits(&message.peer, cover->row->match.place))
        return true;
    if (!*cover->tries)
        return false;
    --*cover->tries;
    const struct binding *winner = topology_route(topology, &message);
    if (!winner || winner == cover->row || winner == &topology->program->fallback)
        return false;
    *VEC_PUSH(&cover->lint->arena, &cover->winners) = winner;
    if (winner->agent != cover->row->agent && !cover->example.channel.len)
        cover->example = message;
    return true;
}

static bool loses_any_chat(struct cover *cover, struct route_input message)
{
    bool in_guild =
        message.guild_id.len && channel_profile_of(message.channel)->layout == LAYOUT_GUILDS;
    return loses(cover, message, topology_room_kind(message.channel)) &&
           (in_guild || loses(cover, message, PEER_DIRECT));
}

static bool is_covered(struct cover *cover)
{
    const struct match *match = &cover->row->match;
    const struct topology_channel *channel = row_channel(cover->lint, cover->row);
    for (uint64_t cell = 0; cell < cells_count(match); cell++) {
        struct route_input message = topology_least_message(cover->lint->topology, match, cell);
        if (match->account.len || channel->takes_any_account) {
            if (!loses_any_chat(cover, message))
                return false;
            continue;
        }
        VEC_EACH (bot, &channel->bots) {
            message.account = bot->account.id;
            if (!loses_any_chat(cover, message))
                return false;
        }
    }
    return true;
}

/* Its other row may well win. */
static bool has_two_rows(const struct binding *row)
{
    return row->origin == BINDING_NESTED &&
           ast_count(row_field(row, ROW_PLACES)) != row->match.places.count;
}

/* The default agent may be given a whole channel just in case. */
static bool is_catch_all(const struct binding *row)
{
    return match_tier(&row->match) == TIER_CHANNEL && !row->match.roles.count;
}

void lint_covered_binding(struct lint *lint)
{
    uint64_t tries = SPARE_TRIES + (uint64_t)TRIES_PER_ROW * lint->program->bindings.count;
    ROWS_EACH_SOUND (row, lint) {
        struct cover cover = {.lint = lint, .row = row, .tries = &tries};
        bool is_one_case = row->match.account.len && row->match.place != PLACE_ANYWHERE;
        if (is_one_case || row_verdict(lint, row) == REACH_SOME || has_two_rows(row) ||
            !is_covered(&cover) || !cover.example.channel.len)
            continue;
        if (is_catch_all(row) && row->agent == lint->program->fallback.agent)
            continue;
        *row_state(lint, row) = ROW_DEAD;
        struct diag *diag = lint_report(
            lint, row_node(row),
            "this binding for %s never wins: others take all its chats on every account there is",
            lint_agent_name(lint, row->agent));
        VEC_EACH (winner, &cover.winners)
            row_also_winner(lint, diag, *winner);
        lint_example(lint, diag, row, &cover.example, NULL);
    }
}
