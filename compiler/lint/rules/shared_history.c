/* Different people whose messages go into an agent's one main session. */
#include "compiler/lint/exposure.h"
#include "stdlib/artifact/layout.h"

static struct ast *scope_setting(const struct lint *lint, const struct binding *row,
                                 const char *path)
{
    struct ast *own = row->origin == BINDING_TOP_LEVEL ? ast_at(row->node, path) : NULL;
    return ast_or(own, ast_at(lint->root, path));
}

static void report(struct lint *lint, const struct reach_path *path, const char *who)
{
    bool is_direct = path->message.peer.kind == PEER_DIRECT;
    struct ast *scope =
        scope_setting(lint, path->binding, is_direct ? "session.dmScope" : "session.groupScope");
    struct ast *admitted_by =
        account_setting(&path->bot->account, is_direct ? "allowFrom" : "groupPolicy");
    admitted_by = ast_or(admitted_by, path->bot->node);
    struct diag *diag =
        lint_report(lint, ast_or(scope, admitted_by),
                    "%s share one history with %s, since session.%s is \"main\"%s", who,
                    lint_agent_name(lint, path->binding->agent),
                    is_direct ? "dmScope" : "groupScope", scope ? "" : " by default");
    if (scope)
        lint_also(lint, diag, admitted_by, "they are admitted here");
    lint_example(lint, diag, path->binding, &path->message, &path->sender);
}

/* The same for all the ids that session.identityLinks joins. */
static struct str person_of(struct lint *lint, struct str channel, struct str id)
{
    const struct index *index = &lint->topology->artifact->index;
    const struct strs *names = &lint->program->link_names;
    struct str qualified =
        unicode_fold(&lint->arena, ARENA_CONCAT(&lint->arena, channel, STR(":"), id));
    uint32_t link = index_find(index, SCOPE_LINKS, qualified, names->count);
    if (link == INDEX_MISSING)
        link = index_find(index, SCOPE_LINKS, str_skip(qualified, channel.len + 1), names->count);
    return link == INDEX_MISSING ? qualified : names->items[link];
}

/* One person has another id on each channel, so only ids on one list are taken for two people. */
static void check_listed(struct lint *lint, const struct bot *bot)
{
    AUTO(map_release) struct map first_by_agent = {0};
    VEC_EACH (item, &lint->topology->scopes[bot->access->direct.senders]) {
        struct reach_path path = {
            .bot = bot,
            .message = {bot->account.channel, bot->account.id, {PEER_DIRECT, (*item)->key, {0}}},
            .sender = {.id = (*item)->key},
        };
        const struct binding *row = path.binding = topology_route(lint->topology, &path.message);
        if (!row || row->agent == NO_AGENT || row->dm_scope != DM_SCOPE_MAIN ||
            !admission_decide(lint->topology->artifact, &path.message, &path.sender).listed)
            continue;
        struct str agent = lint->program->agents.items[row->agent]->manifest.id;
        const struct list_item *first = map_get(&first_by_agent, agent);
        if (!first) {
            map_put(&first_by_agent, agent, *item);
        } else if (!str_eq(person_of(lint, bot->account.channel, first->key),
                           person_of(lint, bot->account.channel, (*item)->key))) {
            report(lint, &path, "the senders in allowFrom");
            return;
        }
    }
}

void lint_shared_history(struct lint *lint)
{
    VEC_EACH (path, &lint->reach.paths) {
        if ((*path)->main_session && exposure_is_strangers(lint, *path))
            report(lint, *path, "all strangers");
    }
    bool *seen = ARENA_ARRAY(&lint->arena, bool, lint->program->scope_count);
    VEC_EACH (channel, &lint->topology->channels) {
        VEC_EACH (bot, &(*channel)->bots) {
            if (!bot->enabled || !bot->access || seen[bot->access->direct.senders])
                continue;
            seen[bot->access->direct.senders] = true;
            check_listed(lint, bot);
        }
    }
}
