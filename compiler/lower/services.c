/* What an agent's tools reach: the web, GitHub and memory. A key is granted only with its tool. */
#include "compiler/lower/lower.h"
#include "stdlib/prelude/tools.h"

static struct ast *search_config(struct lowering *lowering, const struct search_provider *provider)
{
    struct ast *plugin = ast_get(ast_at(lowering->root, "plugins.entries"), provider->name);
    return ast_at(plugin, "config.webSearch");
}

static void lower_search(struct lowering *lowering, struct web_access *web)
{
    struct ast *chosen = ast_at(lowering->root, "tools.web.search.provider");
    struct str name = lower_folded(lowering, chosen);
    const struct search_provider *provider = search_providers;
    while (provider->name &&
           !(name.len ? str_is(name, provider->name) : search_config(lowering, provider) != NULL))
        provider++;
    if (!provider->name && name.len) {
        lower_unsupported(lowering, chosen,
                          "the engine searches with Brave or SearXNG, not with %s",
                          diag_quote(lowering->diags, chosen));
        return;
    }
    provider = provider->name ? provider : search_providers;
    struct ast *config = search_config(lowering, provider);
    web->search_provider = str_from(provider->name);
    web->search_key = lower_secret(lowering, ast_get(config, "apiKey"));
    if (!web->search_key.len)
        web->search_key = lower_env_secret(lowering, provider->key_variables);
    web->search_base = lower_url(lowering, ast_get(config, "baseUrl"), provider->base);
    if (!web->search_base.url.len && !web->search_base.secret.len)
        web->search_base.secret = lower_env_secret(lowering, provider->base_variable);
}

/* The gateway makes these calls, so the token is not among the worker's secrets. */
static void lower_github(struct lowering *lowering, struct ast *node, struct github_access *github)
{
    struct strs *worker_secrets = lowering->worker_secrets;
    lowering->worker_secrets = NULL;
    github->token = lower_secret(lowering, ast_get(node, "token"));
    if (!github->token.len)
        github->token = lower_env_secret(lowering, DEFAULT_GITHUB_VARIABLES);
    github->write = ast_bool(ast_get(node, "write"), false);
    github->api_root = lower_url(lowering, ast_get(node, "apiRoot"), DEFAULT_GITHUB_API);
    lowering->worker_secrets = worker_secrets;
}

void lower_services(struct lowering *lowering, struct agent *agent)
{
    struct manifest *manifest = &agent->manifest;
    manifest->needs = (struct tool_needs){
        .shell = lower_has_tool_with(manifest, NEEDS_SHELL),
        .browser = lower_has_tool_with(manifest, NEEDS_BROWSER),
        .memory_index = lower_has_tool_with(manifest, NEEDS_MEMORY_INDEX),
    };
    manifest->web.private_hosts =
        lower_texts(lowering, lower_inherited(lowering, agent, "network.allow"));
    if (manifest->needs.browser)
        manifest->web.browser_path =
            lower_path(lowering, ast_at(lowering->root, "browser.executablePath"));
    if (lower_has_tool_with(manifest, NEEDS_SEARCH_ENGINE))
        lower_search(lowering, &manifest->web);
    if (lower_has_tool_with(manifest, NEEDS_GITHUB))
        lower_github(lowering, ast_get(agent->node, "github"), &manifest->github);
    if (lower_has_tool_with(manifest, NEEDS_EMBEDDINGS))
        lower_embeddings(lowering, agent);
}

/* An agent's latest grant is for the namespace that is being read, if it has one for it. */
static struct memory_grant *grant(struct lowering *lowering, struct agent *agent, struct str name)
{
    struct memory_access *memory = &agent->manifest.memory;
    if (!memory->shared.count || !str_eq(memory->shared.items[memory->shared.count - 1].name, name))
        VEC_PUSH(lowering->arena, &memory->shared)->name = name;
    return &memory->shared.items[memory->shared.count - 1];
}

static void lower_namespace(struct lowering *lowering, struct ast *node)
{
    static const char namespaces;
    struct ast *name_node = ast_get(node, "shared_namespace");
    struct str name = unicode_trim(lower_text(lowering, name_node));
    struct ast *members = ast_or(ast_get(node, "agents"), ast_get(node, "permissions"));
    if (!name.len) {
        if (members)
            lower_error(lowering, "bad-memory", members, "shared memory needs a shared_namespace");
        return;
    }
    if (lower_recall(lowering, &namespaces, name))
        lower_error(lowering, "bad-memory", name_node, "the namespace %s is declared twice",
                    diag_quote(lowering->diags, name_node));
    lower_remember(lowering, &namespaces, name, node);

    AST_EACH (item, ast_get(node, "agents")) {
        struct agent *agent = lower_agent_reference(lowering, item, lower_text(lowering, item));
        if (agent)
            grant(lowering, agent, name);
    }
    AST_EACH (permission, ast_get(node, "permissions")) {
        struct agent *agent = lower_agent_reference(lowering, permission, ast_key(permission));
        if (agent)
            grant(lowering, agent, name)->write = str_is(ast_str(permission), "read_write");
    }
}

void lower_shared_memory(struct lowering *lowering)
{
    struct ast *memory = ast_get(lowering->root, "memory");
    if (!lowering->for_engine)
        return;
    lower_namespace(lowering, memory);
    AST_EACH (node, ast_get(memory, "shared"))
        lower_namespace(lowering, node);
}
