/* Bindings that ask for a fact which their channel's messages never have. */
#include "compiler/lint/rows.h"

struct fact {
    enum row_field field;
    enum channel_feature feature;
    const char *name;
};

static const struct fact facts[] = {
    {ROW_GUILD, CHANNEL_GUILDS, "Discord server"},
    {ROW_ROLES, CHANNEL_GUILDS, "Discord roles"},
    {ROW_TEAM, CHANNEL_TEAMS, "Slack workspace"},
};

/* Returns whether it reported. */
static bool check_fact(struct lint *lint, const struct binding *row, const struct fact *fact)
{
    const struct match *match = &row->match;
    const struct channel_profile *profile = channel_profile_of(match->channel);
    struct ast *node = row_field(row, fact->field);
    struct str text = unicode_trim(ast_str(ast_count(node) == 1 ? ast_first(node) : node));
    bool is_direct = match->place == PLACE_ANY_DIRECT || match->place == PLACE_DIRECT_ID;
    if (!text.len && !ast_count(node))
        return false;
    if (profile->lacks & fact->feature)
        lint_report(lint, node, "this binding never matches: a message on %s has no %s",
                    lint_quote(lint, row_field(row, ROW_CHANNEL)), fact->name);
    else if (is_direct && fact->feature == CHANNEL_GUILDS && profile->layout == LAYOUT_GUILDS)
        lint_report(lint, node, "this binding never matches: a direct message has no %s",
                    fact->name);
    else if (str_is(text, "*"))
        lint_report(lint, node, "\"*\" is no wildcard here; to match any, leave %s out",
                    lint_quote_key(lint, node));
    else
        return false;
    return true;
}

void lint_impossible_match(struct lint *lint)
{
    ROWS_EACH_SOUND (row, lint) {
        const bool is_asked[] = {[ROW_GUILD] = row->match.guild.len > 0,
                                 [ROW_TEAM] = row->match.team.len > 0,
                                 [ROW_ROLES] = row->match.roles.count > 0};
        for (size_t i = 0; i < COUNT_OF(facts) && *row_state(lint, row) == ROW_SOUND; i++) {
            if (is_asked[facts[i].field] && check_fact(lint, row, &facts[i]))
                *row_state(lint, row) = ROW_DEAD;
        }
    }
}
