/* Ids that their channel never sends: names, ids with a prefix, and ids of another kind. */
#include "compiler/lint/rows.h"
#include "compiler/lower/senders.h"

static bool fits(const struct id_form *form, struct str id)
{
    const char *topic = str_find(id, STR(ACCESS_TOPIC));
    size_t len = topic ? (size_t)(topic - id.ptr) : id.len;
    for (size_t i = 0; form->first && i < len; i++) {
        if (!id.ptr[i] || !strchr(i ? form->rest : form->first, id.ptr[i]))
            return false;
    }
    return true;
}

static void report(struct lint *lint, const struct ast *node, const char *quoted,
                   const struct id_form *form)
{
    lint_report(lint, node, "%s matches nothing: it is not %s", quoted, form->description);
}

static enum row_state check_bound_id(struct lint *lint, const struct channel_profile *profile,
                                     enum id_kind kind, const struct ast *node)
{
    struct str id = unicode_trim(ast_str(node));
    if (!lint_is_known(node) || fits(&profile->ids[kind], id))
        return ROW_SOUND;
    if (!lint->for_engine && profile->openclaw_unwraps_ids &&
        (str_contains(id, STR(":")) ||
         fits(&profile->ids[kind], bare_id(&lint->lowering, str_from(profile->name), id))))
        return ROW_DOUBTED;
    report(lint, node, lint_quote(lint, node), &profile->ids[kind]);
    return ROW_DEAD;
}

static enum row_state check_row(struct lint *lint, const struct channel_profile *profile,
                                const struct binding *row)
{
    enum place place = row->match.place;
    enum id_kind kind = place == PLACE_DIRECT_ID ? ID_USER : ID_ROOM;
    bool all_fit = fits(&profile->ids[ID_GUILD], row->match.guild);
    VEC_EACH (id, &row->match.places)
        all_fit &= place == PLACE_ROOM_NAME || fits(&profile->ids[kind], *id);
    if (all_fit)
        return ROW_SOUND;
    struct ast *places = row_field(row, ROW_PLACES);
    enum row_state state = check_bound_id(lint, profile, ID_GUILD, row_field(row, ROW_GUILD));
    if (state != ROW_SOUND || (place != PLACE_DIRECT_ID && place != PLACE_ROOM_ID))
        return state;
    if (row->origin == BINDING_TOP_LEVEL)
        return check_bound_id(lint, profile, kind, places);
    uint32_t dead = 0;
    AST_EACH (item, places) {
        if (kind == ID_USER || !str_starts_with(unicode_trim(ast_str(item)), STR("#")))
            dead += check_bound_id(lint, profile, kind, item) == ROW_DEAD;
    }
    return dead == row->match.places.count ? ROW_DEAD : ROW_SOUND;
}

static void check_listed(struct lint *lint, const struct channel_profile *profile,
                         enum id_kind kind, struct ast *channel, const char *paths)
{
    struct nodes nodes = paths_find(&lint->arena, channel, paths);
    VEC_EACH (node, &nodes) {
        struct str text = (*node)->key ? ast_key(*node) : ast_str(*node);
        struct str id = bare_id(&lint->lowering, str_from(profile->name), text);
        if (ast_has(*node, AST_UNSET) || str_is(id, ACCESS_ANY) || fits(&profile->ids[kind], id) ||
            str_starts_with(unicode_trim(text), STR("accessGroup:")))
            continue;
        report(lint, *node, (*node)->key ? lint_quote_key(lint, *node) : lint_quote(lint, *node),
               &profile->ids[kind]);
    }
}

static void check_lists(struct lint *lint, const struct topology_channel *channel)
{
    const struct channel_profile *profile = channel->profile;
    if (!profile->ids[ID_USER].first || !channel->node ||
        (profile->openclaw_resolves_names && !lint->for_engine))
        return;
    check_listed(lint, profile, ID_USER, channel->node,
                 "@accounts.allowFrom|groupAllowFrom.* @accounts.groups.*.allowFrom.* "
                 "@accounts.groups.*.topics.*.allowFrom.* @accounts.guilds|channels.*.users.* "
                 "@accounts.guilds.*.channels.*.users.*");
    check_listed(lint, profile, ID_ROOM, channel->node, "@accounts.groups|channels.*");
    check_listed(lint, profile, ID_GUILD, channel->node, "@accounts.guilds.*");
}

void lint_malformed_id(struct lint *lint)
{
    ROWS_EACH_SOUND (row, lint)
        *row_state(lint, row) = check_row(lint, channel_profile_of(row->match.channel), row);
    VEC_EACH (channel, &lint->topology->channels)
        check_lists(lint, *channel);
}
