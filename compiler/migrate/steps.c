/* The migrations that a row of retired.def cannot express. */
#include "compiler/migrate/migration.h"

void migrate_idle_reset(const struct migration *migration)
{
    if (!ast_get(migration->base, "reset"))
        migration_put(migration, "reset.mode", migration_make(migration, AST_STRING, STR("idle")));
    migration_move(migration, "reset.$");
}

void migrate_provider_context(const struct migration *migration)
{
    struct ast *models = ast_get(migration->base, "models");
    if (!ast_is(migration->node, AST_NUMBER))
        return;
    AST_EACH (model, models) {
        struct migration inside = *migration;
        inside.base = model;
        migration_put(&inside, "$", migration_copy(migration, migration->node));
    }
    migration_ignore(migration, ast_count(models) ? "is retired here; it is now set on each model"
                                                  : IGNORED_FATE);
}

void migrate_signal_daemon(const struct migration *migration)
{
    struct ast *managed = migration_make(migration, AST_STRING, STR("managed-native"));
    if (ast_equal(migration_put(migration, "transport.kind", managed), managed))
        migration_move(migration, "transport.$");
    else
        migration_drop(migration, "it is for a daemon that OpenClaw starts itself");
}

/* Without its service name, "serve" would publish the gateway under the machine's own name. */
void migrate_tailscale_service(const struct migration *migration)
{
    struct ast *mode = ast_get(migration->base, "mode");
    bool was_serving = str_is(ast_str(mode), "serve");
    if (was_serving)
        migration_rewrite(migration->config, mode, AST_STRING, STR("off"));
    migration_drop(migration, was_serving ? "'mode' becomes 'off' with it" : NULL);
}

void migrate_capture_content(const struct migration *migration)
{
    struct ast *options = migration->node;
    if (!ast_is(options, AST_OBJECT))
        return;
    bool any = false;
    AST_EACH (option, options)
        any |= ast_bool(option, false);
    struct str value = ast_bool(ast_get(options, "enabled"), any) ? STR("true") : STR("false");
    migration_report(migration->config, RULE_ID(retired_key), options, ast_span(options),
                     "the options of 'captureContent' are retired and dropped; it is now %s",
                     value.ptr);
    migration_remove(migration);
    migration_put(migration, "$", migration_make(migration, AST_BOOL, value));
}

static void fill_in(const struct migration *migration, struct ast *object, const struct ast *model)
{
    if (!ast_is(object, AST_OBJECT) || !ast_is(model, AST_OBJECT))
        return;
    AST_EACH (member, model) {
        struct ast *own = ast_find(object, ast_key(member));
        if (own) {
            fill_in(migration, own, member);
            continue;
        }
        own = migration_copy(migration, member);
        ast_set_key(own, ast_key(member));
        ast_append(&migration->config->pool, object, own);
    }
}

/* The old keys were inherited one by one, but an account's "streaming" hides all of its channel's.
 */
void migrate_account_streaming(const struct migration *migration)
{
    const struct ast *channel = migration->base->parent->parent;
    if (ast_has(migration->node, AST_SYNTHETIC))
        fill_in(migration, migration->node, ast_get(channel, "streaming"));
}
