/* The migrations that bear on who gets a message. */
#include "compiler/migrate/migration.h"

#include "compiler/config/paths.h"
#include "stdlib/artifact/ids.h"

#define OPENCLAW_WORKSPACE "~/.openclaw/workspace"

void migrate_agent_id(const struct migration *migration)
{
    struct config *config = migration->config;
    struct ast *id = migration->node;
    char slug[ID_SLUG_MAX];
    struct str normal = id_agent(ast_str(id), slug);
    if (!ast_is(id, AST_STRING) || ast_has(id, AST_SUBSTITUTED | AST_UNSET) ||
        str_eq(normal, ast_str(id)))
        return;
    migration_report(config, RULE_ID(retired_key), id, ast_span(id),
                     "an id in 'agents.list' is now written in its normal form, %s",
                     diag_quote_str(&config->diags, normal));
    migration_rewrite(config, id, AST_STRING, arena_copy(&config->arena, normal));
}

static void put_text(const struct migration *migration, const char *to, struct str text)
{
    migration_put(migration, to, migration_make(migration, AST_STRING, text));
}

/* Appends a binding, and returns the migration with that as its base. */
static struct migration add_binding(const struct migration *migration, struct ast *agent,
                                    struct str channel)
{
    struct migration binding = *migration;
    struct ast *bindings =
        migration_put(migration, "/bindings", migration_make(migration, AST_ARRAY, STR("")));
    binding.base = migration_make(migration, AST_OBJECT, STR(""));
    if (ast_is(bindings, AST_ARRAY))
        ast_append(&migration->config->pool, bindings, binding.base);
    migration_put(&binding, "agentId", agent);
    put_text(&binding, "match.channel", channel);
    return binding;
}

/* A binding that was there already comes first in the file, so it still wins. */
void migrate_guild_room_binding(const struct migration *migration)
{
    struct ast *node = migration->node;
    if (!id_trim(ast_str(node)).len) {
        migration_drop(migration, NULL);
        return;
    }
    const struct ast *room = migration->base;
    const struct ast *guild = room->parent->parent;
    const struct ast *account = guild->parent->parent;
    bool is_named = str_is(ast_key(account->parent), "accounts");
    const struct ast *channel = is_named ? account->parent->parent : account;
    struct migration binding =
        add_binding(migration, migration_copy(migration, node), ast_key(channel));
    if (is_named)
        put_text(&binding, "match.accountId", ast_key(account));
    put_text(&binding, "match.guildId", ast_key(guild));
    put_text(&binding, "match.peer.kind", STR("channel"));
    put_text(&binding, "match.peer.id", ast_key(room));
    migration_supersede(migration, "an item of 'bindings'");
}

static bool takes_whole_channel(const struct ast *binding)
{
    const struct ast *match = ast_get(binding, "match");
    return !str_is(ast_str(ast_get(binding, "type")), "acp") &&
           str_is(id_trim(ast_str(ast_get(match, "accountId"))), "*") && !ast_get(match, "peer") &&
           !id_trim(ast_str(ast_get(match, "guildId"))).len &&
           !id_trim(ast_str(ast_get(match, "teamId"))).len && !ast_count(ast_get(match, "roles"));
}

static void bind_channels(const struct migration *migration)
{
    AUTO(arena_release) struct arena scratch = {0};
    AUTO(map_release) struct map bound = {0};
    AST_EACH (binding, ast_get(migration->root, "bindings")) {
        if (takes_whole_channel(binding))
            map_put(&bound, unicode_fold(&scratch, ast_str(ast_at(binding, "match.channel"))),
                    binding);
    }
    const struct ast *agent = migration->node;
    struct nodes channels =
        paths_find(&scratch, migration->root, "channels.!defaults|modelByChannel");
    VEC_EACH (channel, &channels) {
        if (!ast_bool(ast_get(*channel, "enabled"), true) ||
            map_get(&bound, unicode_fold(&scratch, ast_key(*channel))))
            continue;
        struct ast *id = agent->key ? migration_make(migration, AST_STRING, ast_key(agent))
                                    : migration_copy(migration, ast_get(agent, "id"));
        struct migration binding = add_binding(migration, id, ast_key(*channel));
        put_text(&binding, "match.accountId", STR("*"));
    }
}

/* As the implied default, the first agent had the shared workspace; it is to keep its files. */
static void pin_workspace(const struct migration *migration)
{
    const struct config *config = migration->config;
    const struct ast *shared = ast_at(migration->root, "agents.defaults.workspace");
    bool is_openclaw_file = config->target == TARGET_OPENCLAW ||
                            (config->purpose == CONFIG_FOR_FIX && ast_get(migration->root, "meta"));
    if (ast_is(shared, AST_STRING))
        migration_put(migration, "workspace", migration_copy(migration, shared));
    else if (is_openclaw_file)
        put_text(migration, "workspace", STR(OPENCLAW_WORKSPACE));
}

static bool lacks_owner(const struct ast *root, const struct ast *roster)
{
    if (ast_count(roster) < 2 || ast_at(root, "agents.ownership") ||
        ast_at(root, "gateway.default_agent"))
        return false;
    AST_EACH (agent, roster) {
        if (ast_bool(ast_get(agent, "default"), false))
            return false;
    }
    const struct ast *first = ast_first(roster);
    return ast_is(first, AST_OBJECT) && (first->key || ast_str(ast_get(first, "id")).len);
}

void migrate_ownership(struct config *config, struct ast *root)
{
    struct ast *agents = ast_get(root, "agents");
    struct ast *entries = ast_get(agents, "entries");
    struct ast *roster = entries ? entries : ast_get(agents, "list");
    /* The engine runs agents.entries as they are, with no owner for an unmatched message. */
    bool runs_as_it_is =
        entries && config->target == TARGET_ENGINE && config->purpose != CONFIG_FOR_FIX;
    if (runs_as_it_is || !lacks_owner(root, roster))
        return;
    migration_report(
        config, RULE_ID(ownership), agents, ast_key_span(&config->sources, roster),
        "several agents need 'ownership: \"explicit\"' or one 'default: true'; "
        "ownership becomes explicit, and the first agent gets each configured channel");
    struct migration migration = {config, root, agents, roster};
    put_text(&migration, "ownership", STR("explicit"));
    migration.base = migration.node = ast_first(roster);
    bind_channels(&migration);
    pin_workspace(&migration);
}
