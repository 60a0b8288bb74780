/* The gateway's listeners, hooks, workers and secrets. */
#include "compiler/validate/semantic/check.h"

#include "stdlib/base/unicode.h"

#include <stdlib.h>

enum { USUAL_PORT = 18789, MINUTE_MS = 60000 };

void check_tailscale(struct check *check, struct ast *node)
{
    const struct ast *gateway = node->parent->parent;
    struct ast *bind = ast_get(gateway, "bind");
    struct ast *auth = ast_at(gateway, "auth.mode");
    if (!paths_lists(STR("serve|funnel"), ast_str(node)))
        return;
    bool is_loopback = !bind || str_is(ast_str(bind), "loopback") ||
                       (str_is(ast_str(bind), "custom") &&
                        check_matches(check, "^127(?:\\.(?:0|[1-9]\\d{0,2})){3}$",
                                      check_text(gateway, "customBindHost")));
    if (!is_loopback)
        diag_also(&check->config->diags, check_fail(check, bind, "Tailscale needs a loopback bind"),
                  node, "it is turned on here");
    if (str_is(ast_str(node), "funnel") && str_is(ast_str(auth), "none"))
        diag_also(&check->config->diags,
                  check_fail(check, auth, "a funnel is public, so it needs authentication"), node,
                  "it is turned on here");
}

void check_roles(struct check *check, struct ast *node)
{
    struct ast *usual = ast_get(node, "default");
    if (usual && !ast_find(ast_get(node, "definitions"), unicode_trim(ast_str(usual))))
        check_fail(check, usual, "the role %s is not among the 'definitions'",
                   check_quote(check, usual));
}

static struct str host_of(struct str url)
{
    struct str part;
    str_cut(url, ':', &part, &url);
    str_consume(&url, STR("//"));
    str_cut(url, '/', &url, &part);
    str_cut(url, ':', &url, &part);
    return url;
}

void check_portal(struct check *check, struct ast *node)
{
    struct ast *gateway = node->parent->parent;
    struct ast *port = ast_get(node, "port");
    if (port && ast_number(port, 0) == ast_number(ast_get(gateway, "port"), USUAL_PORT))
        check_fail(check, port, "portal ingress needs another port than the gateway's");
    struct ast *domain = ast_get(node, "domain");
    struct str name = check_folded(check, domain);
    struct str suffix = arena_printf(&check->scratch, ".%s", name.ptr);
    struct nodes origins =
        paths_find(&check->scratch, gateway, "publicOrigin controlUi.allowedOrigins.*");
    VEC_EACH (origin, &origins) {
        struct str host = host_of(check_folded(check, *origin));
        if (name.len && (str_eq(host, name) || str_ends_with(host, suffix)))
            diag_also(&check->config->diags,
                      check_fail(check, domain, "portal ingress needs a domain of its own"),
                      *origin, "this origin lies in it");
    }
}

void check_edge_headers(struct check *check, struct ast *node)
{
    if (!ast_count(node))
        check_fail(check, node, "'edgeAuth' needs at least one header");
    AST_EACH (header, node) {
        struct str name = unicode_fold(&check->scratch, ast_key(header));
        if (!check_matches(check, "^[\\w!#$%&'*+.^`|~-]+$", ast_key(header)))
            check_fail_key(check, header, "this is not the name of a header");
        else if (check_matches(check,
                               "^(?:host|connection|upgrade|content-length|"
                               "sec-websocket-(?:key|version|protocol|extensions))$",
                               name))
            check_fail_key(check, header, "the connection sets this header itself");
        else if (map_get(&check->memo, name))
            check_fail_key(check, header, "this header is set twice, in different letter case");
        map_put(&check->memo, name, header);
    }
}

void check_persistent_hook(struct check *check, struct ast *node)
{
    const struct ast *mapping = node->parent;
    bool runs_agent = str_is(str_or(check_text(mapping, "action"), STR("agent")), "agent");
    if (runs_agent && str_is(ast_str(node), "persistent") && !ast_get(mapping, "transform") &&
        !check_text(mapping, "sessionKey").len &&
        !check_text(check->config->root, "hooks.defaultSessionKey").len)
        check_fail(
            check, node,
            "a persistent hook needs 'sessionKey', 'transform' or 'hooks.defaultSessionKey'");
}

void check_suspend_after(struct check *check, struct ast *node)
{
    struct str text = check_folded(check, node);
    bool is_duration = check_matches(check, "^(?:\\d+(?:\\.\\d+)?(?:ms|[smhd]))+$", text);
    double total = 0;
    for (const char *at = text.ptr; is_duration && *at;) {
        char *unit = NULL;
        double count = strtod(at, &unit);
        bool is_ms = unit[0] == 'm' && unit[1] == 's';
        double hours = *unit == 'd' ? 24 : 1;
        total += count * (is_ms          ? 1
                          : *unit == 's' ? 1000
                          : *unit == 'm' ? MINUTE_MS
                                         : hours * 60 * MINUTE_MS);
        at = unit + 1 + is_ms;
    }
    if (total < MINUTE_MS)
        check_fail(check, node, "expected a duration of at least 1m, not %s",
                   check_quote(check, node));
}

/* Channels and plugins have schemas of their own, which do not look into an id. */
static bool has_own_schema(const struct ast *node)
{
    while (node->parent->parent)
        node = node->parent;
    return paths_lists(STR("channels|plugins"), ast_key(node));
}

static void check_secret_id(struct check *check, const struct ast *ref)
{
    struct str source = ast_str(ast_get(ref, "source"));
    struct ast *id = ast_get(ref, "id");
    if (!ast_is(id, AST_STRING) || ast_has(id, AST_INVALID) || has_own_schema(ref))
        return;
    if (str_is(source, "file") &&
        !check_matches(check, "^(?:value|/(?:[^~]|~[01])*+)$", ast_str(id)))
        check_fail(check, id, "the id of a file secret is a JSON pointer, or 'value'");
    if (str_is(source, "exec") &&
        !check_matches(check, "^(?!.*/\\.\\.?(?:/|$))[A-Za-z0-9][\\w.:/#-]{0,255}$", ast_str(id)))
        check_fail(check, id, "the id of an exec secret is a plain path, without '.' or '..'");
}

static void check_secret_provider(struct check *check, const struct ast *ref)
{
    const struct ast *secrets = ast_get(check->config->root, "secrets");
    struct str source = ast_str(ast_get(ref, "source"));
    struct ast *name = ast_get(ref, "provider");
    const struct ast *theirs =
        ast_get(ast_find(ast_get(secrets, "providers"), ast_str(name)), "source");
    struct str usual =
        str_or(ast_str(ast_find(ast_get(secrets, "defaults"), source)), STR("default"));
    bool is_built_in = paths_lists(STR("env|store"), source) && str_eq(ast_str(name), usual);
    if (name && theirs && !is_built_in && !str_eq(ast_str(theirs), source))
        diag_also(&check->config->diags,
                  check_fail(check, name, "the provider %s has another source than this reference",
                             check_quote(check, name)),
                  theirs, "its source is set here");
}

void check_secret_refs(struct check *check, UNUSED struct ast *node)
{
    VEC_EACH (ref, &check->config->secret_refs) {
        check_secret_id(check, *ref);
        check_secret_provider(check, *ref);
    }
}
