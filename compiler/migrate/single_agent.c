/* The keys from before OpenClaw had a roster. What a step leaves in place, a later row of
 * retired.def drops with its advice. */
#include "compiler/migrate/migration.h"

#include "compiler/config/paths.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/prelude/channels.h"

static struct nodes roster_of(const struct migration *migration)
{
    return paths_find(&migration->config->arena, migration->root, "@agent");
}

void migrate_routing_agents(const struct migration *migration)
{
    if (ast_at(migration->root, "agents.entries") || !roster_of(migration).count)
        migration_move(migration, "agents.entries");
}

static bool has_owner(const struct migration *migration, const struct nodes *roster)
{
    VEC_EACH (agent, roster) {
        if (ast_get(*agent, "default"))
            return true;
    }
    return ast_at(migration->root, "agents.ownership") ||
           ast_at(migration->root, "gateway.default_agent");
}

static bool is_named(const struct ast *agent, struct str id)
{
    char own[ID_SLUG_MAX];
    char wanted[ID_SLUG_MAX];
    struct str own_id = agent->key ? ast_key(agent) : ast_str(ast_get(agent, "id"));
    return str_eq(id_agent(own_id, own), id_agent(id, wanted));
}

void migrate_default_agent(const struct migration *migration)
{
    struct nodes roster = roster_of(migration);
    if (has_owner(migration, &roster))
        return;
    VEC_EACH (agent, &roster) {
        if (!is_named(*agent, ast_str(migration->node)))
            continue;
        struct migration inside = *migration;
        inside.base = *agent;
        migration_put(&inside, "default", migration_make(migration, AST_BOOL, STR("true")));
        migration_supersede(migration, "that agent's 'default: true'");
        return;
    }
}

/* It goes to the default agent, or else to the first. */
void migrate_identity(const struct migration *migration)
{
    struct nodes roster = roster_of(migration);
    if (!roster.count) {
        if (!ast_at(migration->root, "agents.list"))
            migration_move(migration, "agents.entries." MAIN_AGENT ".$");
        return;
    }
    struct migration inside = *migration;
    inside.base = roster.items[0];
    VEC_EACH (agent, &roster) {
        if (ast_bool(ast_get(*agent, "default"), false))
            inside.base = *agent;
    }
    migration_move_as(&inside, "$", "the default agent's 'identity'");
}

void migrate_group_mention(const struct migration *migration)
{
    if (!ast_is(migration->node, AST_BOOL))
        return;
    /* A first entry under "groups" would also let every group in, so none is made. */
    bool is_placed = false;
    AST_EACH (channel, ast_get(migration->root, "channels")) {
        if (!channel->key || !channel_profile_of(ast_key(channel))->took_global_mention)
            continue;
        struct migration inside = *migration;
        inside.base = ast_find(ast_get(channel, "groups"), STR("*"));
        is_placed |=
            inside.base && migration_put(&inside, "$", migration_copy(migration, migration->node));
    }
    if (is_placed)
        migration_supersede(migration, "set for each channel's group '*'");
}

void migrate_transcription(const struct migration *migration)
{
    const struct ast *command = ast_get(migration->node, "command");
    const struct ast *timeout = ast_get(migration->node, "timeoutSeconds");
    if (!ast_is(command, AST_ARRAY) || !ast_is(ast_first(command), AST_STRING))
        return;
    struct ast *models = migration_put(migration, "tools.media.models",
                                       migration_make(migration, AST_ARRAY, STR("")));
    if (!ast_is(models, AST_ARRAY))
        return;
    struct ast_pool *pool = &migration->config->pool;
    struct migration model = *migration;
    model.base = migration_make(migration, AST_OBJECT, STR(""));
    ast_append(pool, models, model.base);
    migration_put(&model, "type", migration_make(migration, AST_STRING, STR("cli")));
    migration_put(&model, "command", migration_copy(migration, ast_first(command)));
    struct ast *args = migration_put(&model, "args", migration_make(migration, AST_ARRAY, STR("")));
    for (const struct ast *arg = ast_first(command)->next; arg; arg = arg->next)
        ast_append(pool, args, migration_copy(migration, arg));
    if (timeout)
        migration_put(&model, "timeoutSeconds", migration_copy(migration, timeout));
    ast_append(pool,
               migration_put(&model, "capabilities", migration_make(migration, AST_ARRAY, STR(""))),
               migration_make(migration, AST_STRING, STR("audio")));
    migration_supersede(migration, "an item of 'tools.media.models'");
}
