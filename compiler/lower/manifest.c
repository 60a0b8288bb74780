/* An agent's manifest: its folders, prompt and store, and the stages for the rest. */
#include "compiler/lower/cron.h"
#include "compiler/lower/lower.h"

static struct str lower_workspace(struct lowering *lowering, const struct agent *agent)
{
    const struct target_defaults *defaults = lowering->defaults;
    struct str own = lower_path(lowering, ast_get(agent->node, "workspace"));
    if (own.len)
        return own;
    struct str shared = lower_path(lowering, ast_get(lowering->shared, "workspace"));
    if (agent == lowering->marked && (shared.len || defaults->own_workspace))
        return str_or(shared, str_from(defaults->own_workspace));
    if (shared.len)
        return lower_path_join(lowering, shared, agent->manifest.id);
    return arena_printf(lowering->arena, "%s%s", defaults->workspace_prefix,
                        agent->manifest.id.ptr);
}

static struct str default_state_dir(struct lowering *lowering, const struct agent *agent,
                                    const struct target_defaults *defaults)
{
    return arena_printf(lowering->arena, "%s%s%s", defaults->state_prefix, agent->manifest.id.ptr,
                        defaults->state_suffix);
}

/* The key is the setting that names such folders. */
static void claim_folder(struct lowering *lowering, struct agent *agent, const char *key,
                         struct str folder)
{
    struct agent *rival = lower_recall(lowering, key, folder);
    if (!rival) {
        lower_remember(lowering, key, folder, agent);
        return;
    }
    struct ast *own = ast_get(agent->node, key);
    struct ast *other = ast_get(rival->node, key);
    struct diag *diag = lower_error(lowering, "shared-state", ast_or(own, other),
                                    "'%s' and '%s' have the same %s; each needs its own",
                                    rival->manifest.id.ptr, agent->manifest.id.ptr, key);
    if (diag && own)
        diag_also(lowering->diags, diag, other, "the other is here");
}

static struct str lower_state_dir(struct lowering *lowering, struct agent *agent)
{
    /* The engine never writes to OpenClaw's own folder, so its path stays out of the artifact. */
    struct ast *relative_before = lowering->program->relative_path;
    struct ast *agent_dir = ast_get(agent->node, "agentDir");
    struct str theirs = lower_path_text(lowering, agent_dir, ast_str(agent_dir));
    lowering->program->relative_path = relative_before;
    theirs = theirs.len ? theirs : default_state_dir(lowering, agent, &openclaw_defaults);
    claim_folder(lowering, agent, "agentDir", theirs);
    if (!lowering->for_engine)
        return theirs;

    struct str ours = lower_path(lowering, ast_get(agent->node, "state_dir"));
    if (!ours.len) {
        struct str shared = lower_path(lowering, ast_get(lowering->shared, "state_dir"));
        ours = shared.len ? lower_path_join(lowering, shared, agent->manifest.id)
                          : default_state_dir(lowering, agent, &engine_defaults);
    }
    claim_folder(lowering, agent, "state_dir", ours);
    return ours;
}

static struct store_choice lower_store(struct lowering *lowering, struct ast *node)
{
    const struct settings *settings = &lowering->program->settings;
    const struct ast *cluster = ast_at(lowering->root, "cluster.redis");
    if (cluster && (!node || str_eq(lower_url_written(node, ""), lower_url_written(cluster, ""))))
        return (struct store_choice){STORE_REDIS, settings->cluster_redis,
                                     .cluster_prefix = settings->cluster_prefix};
    if (!node || str_is(ast_str(node), "sqlite"))
        return (struct store_choice){.kind = STORE_SQLITE};
    if (str_is(ast_str(node), "file"))
        return (struct store_choice){.kind = STORE_FILE};
    return (struct store_choice){STORE_REDIS, .redis = lower_url(lowering, node, "")};
}

enum { HOUR_SECONDS = 3600 };

static uint32_t lower_duration(struct lowering *lowering, struct ast *node, uint32_t bare_unit)
{
    if (!ast_is(node, AST_STRING))
        return lower_u32(node, bare_unit, 0);
    return lower_seconds(unicode_fold(lowering->arena, lower_text(lowering, node)), bare_unit);
}

static void lower_retention(struct lowering *lowering, struct store_choice *store)
{
    struct ast *maintenance = ast_at(lowering->root, "session.maintenance");
    struct ast *one_off = ast_at(lowering->root, "cron.sessionRetention");
    bool only_warns = str_is(ast_str(ast_get(maintenance, "mode")), "warn");
    if (one_off)
        store->one_off_seconds = lower_duration(lowering, one_off, HOUR_SECONDS);
    else if (!only_warns)
        store->one_off_seconds = 7 * DAY_SECONDS;
    if (only_warns)
        return;
    struct ast *age = ast_get(maintenance, "pruneAfter");
    struct ast *count = ast_get(maintenance, "maxEntries");
    store->keep_seconds = lower_duration(lowering, age, DAY_SECONDS);
    store->max_sessions = lower_u32(count, 1, 0);
    if (store->keep_seconds || store->max_sessions)
        lower_unsupported(lowering, store->keep_seconds ? age : count,
                          "the engine has no archive of sessions: pruneAfter and maxEntries delete "
                          "them for good, unless mode is \"warn\"");
}

static void lower_prompt(struct lowering *lowering, const struct agent *agent,
                         struct prompt *prompt)
{
    prompt->text = lower_text(lowering, lower_inherited(lowering, agent, "system_prompt"));
    prompt->max_total_chars = lower_u32(lower_inherited(lowering, agent, "bootstrapTotalMaxChars"),
                                        1, DEFAULT_PROMPT_TOTAL_CHARS);
    if (str_is(ast_str(lower_inherited(lowering, agent, "contextInjection")), "never"))
        return;
    uint32_t cap = lower_u32(lower_inherited(lowering, agent, "bootstrapMaxChars"), 1,
                             DEFAULT_PROMPT_FILE_CHARS);
    for (const struct prompt_file *known = default_prompt_files; known->name.len; known++) {
        struct prompt_file *file = VEC_PUSH(lowering->arena, &prompt->files);
        *file = *known;
        file->max_chars = known->max_chars && known->max_chars < cap ? known->max_chars : cap;
    }
}

static struct strs lower_reset_commands(struct lowering *lowering)
{
    struct strs commands = {0};
    for (const struct str *command = default_reset_commands; command->len; command++)
        strs_push(lowering->arena, &commands, *command);
    const struct strs built_in = commands;
    AST_EACH (trigger, ast_at(lowering->root, "session.resetTriggers")) {
        struct str command = unicode_trim(lower_text(lowering, trigger));
        if (command.len && !strs_contain(&built_in, command))
            strs_push(lowering->arena, &commands, command);
    }
    return commands;
}

static void drop_repeats(struct strs *names)
{
    AUTO(map_release) struct map seen = {0};
    uint32_t kept = 0;
    VEC_EACH (name, names) {
        if (!map_get(&seen, *name)) {
            map_put(&seen, *name, names);
            names->items[kept++] = *name;
        }
    }
    names->count = kept;
}

void lower_manifest(struct lowering *lowering, struct agent *agent)
{
    struct manifest *manifest = &agent->manifest;
    const struct limits *limits = &lowering->program->settings.limits;
    manifest->workspace = lower_workspace(lowering, agent);
    manifest->state_dir = lower_state_dir(lowering, agent);
    manifest->session_store =
        lower_store(lowering, lower_inherited(lowering, agent, "session_store"));
    lower_retention(lowering, &manifest->session_store);
    manifest->reset_commands = lower_reset_commands(lowering);
    manifest->compacts = ast_bool(ast_at(lowering->shared, "compaction.enabled"), true);
    manifest->daily_tokens = lower_u64(lower_inherited(lowering, agent, "budget.daily_tokens"), 0);
    manifest->turn_timeout_ms =
        lower_u32(ast_get(lowering->shared, "timeoutSeconds"), 1000, limits->turn_timeout_ms);
    manifest->concurrent_turns =
        lower_u32(ast_get(lowering->shared, "maxConcurrent"), 1, limits->concurrent_turns);
    lower_prompt(lowering, agent, &manifest->prompt);
    struct ast *zone = ast_get(lowering->shared, "userTimezone");
    if (zone && lowering->for_engine)
        manifest->timezone = lower_zone(lowering, zone, lower_warning);

    lowering->worker_secrets = &manifest->secrets;
    lower_models(lowering, agent);
    lower_sandbox(lowering, agent);
    lower_tools(lowering, agent);
    lower_services(lowering, agent);
    lowering->worker_secrets = NULL;
    drop_repeats(&manifest->secrets);
}
