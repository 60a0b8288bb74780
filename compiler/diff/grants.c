#include "compiler/diff/grants.h"

#include "compiler/diff/probe.h"
#include "stdlib/artifact/layout.h"
#include "stdlib/base/hash.h"

/* A longer list of agents is not spelt out, or the report would grow with its square. */
enum { AGENTS_NAMED = 32 };

PRINTF_LIKE(3)
static void add(struct grant_reader *reader, const char *kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct str what = arena_vprintf(reader->arena, format, args);
    va_end(args);
    *VEC_PUSH(reader->arena, &reader->grants) = (struct grant){kind, what};
}

static void add_tools(struct grant_reader *reader, const struct manifest *manifest)
{
    AUTO(map_release) struct map only_main = {0};
    VEC_EACH (tool, &manifest->main_tools)
        map_put(&only_main, *tool, tool);
    VEC_EACH (tool, &manifest->tools) {
        add(reader, "tool", "%s%s", tool->ptr,
            map_get(&only_main, *tool) ? "" : " (not in the main session)");
        map_remove(&only_main, *tool);
    }
    VEC_EACH (tool, &manifest->main_tools) {
        if (map_get(&only_main, *tool))
            add(reader, "tool", "%s (only in the main session)", tool->ptr);
    }
    VEC_EACH (tool, &manifest->models.items[0].withheld_tools)
        add(reader, "restriction", "its model may not use %s", tool->ptr);
    VEC_EACH (skill, &manifest->skills)
        add(reader, "script", "%s for %s%s", skill->script.ptr, skill->name.ptr,
            skill->network ? ", with network" : "");
    VEC_EACH (server, &manifest->mcp_servers) {
        add(reader, "MCP server", "%s (%s)", server->name.ptr,
            str_or(server->command, str_or(server->url.url, STR("at a secret URL"))).ptr);
        VEC_EACH (filter, &server->filters) {
            VEC_EACH (pattern, &filter->allow)
                add(reader, "MCP filter", "%s allows %s", server->name.ptr, pattern->ptr);
            VEC_EACH (pattern, &filter->deny)
                add(reader, "MCP filter", "%s denies %s", server->name.ptr, pattern->ptr);
        }
    }
    if (manifest->github.write)
        add(reader, "right", "to write on GitHub");
}

static void add_agents(struct grant_reader *reader, const char *kind, const struct strs *ids,
                       struct str own)
{
    if (ids->count > AGENTS_NAMED) {
        add(reader, kind, "(any of a list of more than %d)", AGENTS_NAMED);
        return;
    }
    VEC_EACH (id, ids) {
        if (!str_eq(*id, own))
            add(reader, kind, "%s", str_is(*id, TEAM_ANYONE) ? "(any)" : id->ptr);
    }
}

static void add_teamwork(struct grant_reader *reader, const struct manifest *manifest)
{
    const struct team *team = &artifact_settings(reader->artifact)->team;
    const struct teamwork *own = &manifest->teamwork;
    if (team_is_open_to(manifest) && team_has_tool(manifest, "sessions_send"))
        add_agents(reader, "paired agent", &team->paired, manifest->id);
    if (team_is_open_to(manifest) && team_has_tool(manifest, "sessions_history"))
        add_agents(reader, "sessions of", &team->paired, manifest->id);
    if (own->paired && team->paired.count > AGENTS_NAMED)
        add(reader, "right", "to be asked and read by the paired agents");
    if (own->visibility != VISIBILITY_ALL && team_has_tool(manifest, "sessions_history"))
        add(reader, "restriction", "session visibility %s", visibility_names[own->visibility]);
    if (team_has_tool(manifest, "sessions_spawn"))
        add_agents(reader, "sub-agent", team_spawn_list(team, manifest), manifest->id);
}

static uint32_t find_tool_set(const struct artifact *artifact, const struct access_rule *rule,
                              struct str sender)
{
    return index_find(&artifact->index, rule ? rule->tools : SCOPE_NONE, sender,
                      artifact->access.tool_sets.count);
}

/* Of tools.toolsBySender. The agent's own policy for a sender hides the global one. */
static void add_sender_limits(struct grant_reader *reader, const struct manifest *manifest)
{
    const struct artifact *artifact = reader->artifact;
    const struct access_rule *own =
        probe_rule(artifact, artifact->access.agent_tools, manifest->id);
    const struct access_rule *rules[] = {
        own, probe_rule(artifact, artifact->access.agent_tools, STR(ACCESS_ANY))};
    size_t count = find_tool_set(artifact, own, STR(ACCESS_ANY)) == INDEX_MISSING ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        VEC_EACH (key, lists_keys(reader->lists, rules[i] ? rules[i]->tools : SCOPE_NONE)) {
            uint32_t set = find_tool_set(artifact, rules[i], *key);
            if (set == INDEX_MISSING || (i && find_tool_set(artifact, own, *key) != INDEX_MISSING))
                continue;
            struct str sender = str_is(*key, ACCESS_ANY) ? STR("any other sender") : *key;
            str_consume(&sender, STR(":"));
            add(reader, "sender policy", "for %.*s", STR_ARG(sender));
            VEC_EACH (tool, &artifact->access.tool_sets.items[set].withheld) {
                if (strs_contain(&manifest->tools, *tool) ||
                    strs_contain(&manifest->main_tools, *tool))
                    add(reader, "restriction", "%.*s may not use %s", STR_ARG(sender), tool->ptr);
            }
        }
    }
}

static void add_places(struct grant_reader *reader, const struct manifest *manifest)
{
    const struct sandbox *sandbox = &manifest->sandbox;
    add(reader, "workspace", "%s", manifest->workspace.ptr);
    VEC_EACH (host, &manifest->web.private_hosts)
        add(reader, "private host", "%s", host->ptr);
    if (sandbox->mode != SANDBOX_ALL || sandbox->runtime == RUNTIME_NONE) {
        bool always = sandbox->mode == SANDBOX_OFF || sandbox->runtime == RUNTIME_NONE;
        add(reader, "right", "to run unsandboxed%s", always ? "" : " in the main session");
        if (always)
            return;
    }
    add(reader, "sandbox", "%s", sandbox_runtime_names[sandbox->runtime]);
    if (sandbox->network)
        add(reader, "right", "to use the network from its sandbox");
    if (sandbox->shared.len || sandbox->scope == SANDBOX_SHARED)
        add(reader, "shared sandbox", "%s", str_or(sandbox->shared, STR("of all agents")).ptr);
    if (sandbox->workspace_access != WORKSPACE_NONE)
        add(reader, "mount", "its workspace (%s)",
            workspace_access_names[sandbox->workspace_access]);
    VEC_EACH (mount, &sandbox->mounts)
        add(reader, "mount", "%s at %s (%s)", mount->source.ptr, mount->target.ptr,
            mount->read_only ? "ro" : "rw");
}

static void add_nodes(struct grant_reader *reader, const struct manifest *manifest)
{
    const struct guarded_url *cluster = &artifact_settings(reader->artifact)->cluster_redis;
    const struct affinity *affinity = &manifest->affinity;
    if (cluster->url.len || cluster->secret.len)
        add(reader, "node", "%s",
            affinity->pinned ? str_or(affinity->node, STR("(one, unnamed)")).ptr : "(any)");
    if (affinity->shared_files.len)
        add(reader, "shared storage", "%s", affinity->shared_files.ptr);
}

/* A literal's own name is its path, which depends on the spelling, so it goes by its use. */
static void add_secret(struct grant_reader *reader, struct str name, const char *use,
                       struct str user)
{
    const struct secret_ref *secret = map_get(&reader->secrets, name);
    if (!secret)
        return;
    struct str ids = strs_join(reader->arena, &secret->ids, STR(" or "));
    if (secret->source == SECRET_LITERAL)
        add(reader, "secret", "a literal %s for %.*s", use, STR_ARG(user));
    else if (secret->source == SECRET_ENV)
        add(reader, "secret", "%s", ids.ptr);
    else
        add(reader, "secret", "%s from %s", ids.ptr, str_or(secret->path, STR("the store")).ptr);
}

static void add_named_secrets(struct grant_reader *reader, const struct named_secrets *list,
                              struct str user)
{
    VEC_EACH (each, list)
        add_secret(reader, each->secret, each->name.ptr, user);
}

static void add_secrets(struct grant_reader *reader, const struct manifest *manifest)
{
    VEC_EACH (model, &manifest->models) {
        VEC_EACH (key, &model->keys)
            add_secret(reader, key->secret, "key", model->provider);
        add_secret(reader, model->base.secret, "URL", model->provider);
        add_named_secrets(reader, &model->headers, model->provider);
    }
    VEC_EACH (server, &manifest->mcp_servers) {
        VEC_EACH (argument, &server->args)
            add_secret(reader, *argument, "argument", server->name);
        add_secret(reader, server->url.secret, "URL", server->name);
        add_named_secrets(reader, &server->env, server->name);
        add_named_secrets(reader, &server->headers, server->name);
    }
    VEC_EACH (skill, &manifest->skills)
        add_named_secrets(reader, &skill->env, skill->name);
    add_named_secrets(reader, &manifest->sandbox.env, STR("its sandbox"));
    add_secret(reader, manifest->memory.embeddings.key, "key", STR("embeddings"));
    add_secret(reader, manifest->memory.embeddings.base.secret, "URL", STR("embeddings"));
    add_named_secrets(reader, &manifest->memory.embeddings.headers, STR("embeddings"));
    add_secret(reader, manifest->web.search_key, "key", STR("web search"));
    add_secret(reader, manifest->web.search_base.secret, "URL", STR("web search"));
    add_secret(reader, manifest->github.token, "token", STR("GitHub"));
    add_secret(reader, manifest->github.api_root.secret, "URL", STR("GitHub"));
    add_secret(reader, manifest->session_store.redis.secret, "URL", STR("its session store"));
}

/* Long or private text goes by a digest, which shows that it changes and no more. */
static unsigned digest_of(struct str text)
{
    return (uint32_t)hash_str(text, 0);
}

static void add_job(struct grant_reader *reader, struct cron_job job)
{
    AUTO(buf_release) struct buf meaning = {0};
    job.schedule = STR(""); /* as written; the compiled one stays */
    record_encode(&meaning, &cron_job_record, &job);
    add(reader, "job", "%s (digest %08x)", job.name.ptr, digest_of(buf_str(&meaning)));
}

static void add_model(struct grant_reader *reader, const struct model *model, ptrdiff_t rank)
{
    AUTO(buf_release) struct buf text = {0};
    buf_printf(&text, "%s/%s", model->provider.ptr, model->id.ptr);
    if (model->base.url.len)
        buf_printf(&text, " at %s", model->base.url.ptr);
    if (model->api != MODEL_API_UNSUPPORTED)
        buf_printf(&text, " by %s", model_api_names[model->api]);
    /* Each key is a grant of its own, which leaves their order to be told. */
    for (uint32_t i = 0; model->keys.count > 1 && i < model->keys.count; i++)
        buf_printf(&text, "%s%s", i ? ", then " : " with ", model->keys.items[i].secret.ptr);
    if (rank)
        buf_printf(&text, " (fallback %td)", rank);
    add(reader, "model", "%s", text.data);
}

static void add_conduct(struct grant_reader *reader, const struct manifest *manifest)
{
    VEC_EACH (model, &manifest->models)
        add_model(reader, model, model - manifest->models.items);
    struct str prompt = manifest->prompt.text;
    if (prompt.len)
        add(reader, "prompt", "of %zu bytes (digest %08x)", prompt.len, digest_of(prompt));
    VEC_EACH (job, &manifest->cron)
        add_job(reader, *job);
    if (manifest->daily_tokens)
        add(reader, "restriction", "%llu tokens a day", (unsigned long long)manifest->daily_tokens);
}

void grants_read(struct grant_reader *reader, uint32_t agent)
{
    if (!reader->secrets.count) {
        VEC_EACH (secret, &artifact_settings(reader->artifact)->secrets)
            map_put(&reader->secrets, secret->name, secret);
    }
    memset(&reader->grants, 0, sizeof reader->grants);
    if (agent == NO_AGENT)
        return;
    const struct manifest *manifest = artifact_manifest(reader->artifact, agent, reader->arena);
    add_tools(reader, manifest);
    add_sender_limits(reader, manifest);
    add_places(reader, manifest);
    add_nodes(reader, manifest);
    add_teamwork(reader, manifest);
    VEC_EACH (grant, &manifest->memory.shared) {
        add(reader, "memory", "%s (read)", grant->name.ptr);
        if (grant->write)
            add(reader, "memory", "%s (write)", grant->name.ptr);
    }
    add_secrets(reader, manifest);
    add_conduct(reader, manifest);
}
