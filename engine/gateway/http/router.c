#include "engine/gateway/http/router.h"

#include "engine/gateway/delivery/accounts.h"
#include "engine/gateway/runtime/state_dir.h"
#include "engine/net/address.h"
#include "engine/os/log.h"
#include "engine/text/crypto.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

#define STRANGER_BODY_MAX (64 * KIB)
#define WEBHOOK_BODY_MAX (256 * KIB)

/* A request whose headers passed, while its body comes. */
struct accepted {
    const struct api_endpoint *endpoint;
    struct api_call call;
};

static void take_webhook(const struct api_call *call)
{
    accounts_take_webhook(call->part, call->http);
}

/* It is at whatever paths the accounts chose, and they check who calls, and how. */
static const struct api_endpoint webhook = {NULL, NULL, ACCESS_ANYONE, take_webhook};

static bool serves(const struct api_endpoint *endpoint, struct str path)
{
    struct str prefix;
    struct str rest;
    bool open_ended = str_cut(str_from(endpoint->path), '*', &prefix, &rest);
    return open_ended ? str_starts_with(path, prefix) : str_eq(path, prefix);
}

static bool takes_method(const struct api_endpoint *endpoint, struct str method)
{
    return !endpoint->method ||
           str_is(str_is(method, "HEAD") ? STR("GET") : method, endpoint->method);
}

static const struct api_endpoint *find_endpoint(const struct router *router, struct str path,
                                                void **part)
{
    VEC_EACH (mount, &router->mounts) {
        *part = mount->part;
        for (const struct api_endpoint *each = mount->endpoints; each->path; each++) {
            if (serves(each, path))
                return each;
        }
    }
    *part = router->accounts;
    return accounts_have_webhook(router->accounts, path) ? &webhook : NULL;
}

void router_mount(struct router *router, const struct api_endpoint *endpoints, void *part)
{
    *VEC_PUSH(&router->runtime->arena, &router->mounts) = (struct endpoint_mount){endpoints, part};
}

static enum api_caller identify(const struct deployment *deployment, struct http_request *http)
{
    struct str scheme;
    struct str token;
    str_cut(http_header(http, "Authorization"), ' ', &scheme, &token);
    if (!str_eq_ascii_nocase(scheme, STR("Bearer")))
        return CALLER_STRANGER;
    token = unicode_trim(token);
    if (secret_matches(token, deployment->token))
        return CALLER_OPERATOR;
    return secret_matches(token, deployment->bridge_token) ? CALLER_BRIDGE : CALLER_STRANGER;
}

static enum api_caller least_caller(const struct settings *settings, enum api_access access)
{
    if (access == ACCESS_ANYONE || (access == ACCESS_VISITOR && settings->webchat_public))
        return CALLER_STRANGER;
    return access == ACCESS_BRIDGE ? CALLER_BRIDGE : CALLER_OPERATOR;
}

static bool is_trusted_proxy(const struct settings *settings, const struct in6_addr *address)
{
    VEC_EACH (range, &settings->trusted_proxies) {
        if (address_in_range(address, *range))
            return true;
    }
    return false;
}

/* Each trusted proxy vouches for the last address in the list, and for none before it. */
static struct in6_addr client_address(const struct settings *settings, struct http_request *http)
{
    struct in6_addr address = http->peer;
    struct str chain = http_header(http, "X-Forwarded-For");
    while (chain.len && is_trusted_proxy(settings, &address)) {
        const char *comma = memrchr(chain.ptr, ',', chain.len);
        size_t before = comma ? (size_t)(comma - chain.ptr) : 0;
        if (!address_parse(unicode_trim(str_skip(chain, comma ? before + 1 : 0)), &address))
            break;
        chain.len = before;
    }
    return address;
}

/* A visitor's id is free to make, so strangers are also counted by where they come from. */
static bool admit_stranger(struct router *router, struct http_request *http)
{
    const struct settings *settings = router->runtime->deployment->settings;
    struct in6_addr address = client_address(settings, http);
    uint32_t wait_s = rate_limit_take(&router->addresses, address_customer(&address),
                                      settings->limits.address_turns_per_minute);
    endpoint_set_retry_after(http, wait_s);
    return wait_s == 0;
}

static void refuse(struct http_request *http, unsigned status, const char *code, const char *reason)
{
    log_warning("request refused", LOG_STR("path", http->path),
                LOG_STR("from", address_text(&http->arena, &http->peer)),
                LOG_TEXT("reason", reason));
    http_refuse(http, status, code, "%s", reason);
}

static void judge(struct router *router, struct http_request *http, enum api_caller caller)
{
    const struct deployment *deployment = router->runtime->deployment;
    void *part = NULL;
    const struct api_endpoint *endpoint = find_endpoint(router, http->path, &part);
    http->from_stranger = caller == CALLER_STRANGER;
    bool is_allowed = endpoint && caller >= least_caller(deployment->settings, endpoint->access);
    if (!endpoint || (endpoint->access == ACCESS_LOCAL && caller != CALLER_LOCAL)) {
        http_refuse(http, 404, "not_found", "there is no such endpoint");
    } else if (!is_allowed && !deployment->token.len) {
        http_refuse(http, 503, "unavailable", "this node has yet to learn its cluster's token");
    } else if (!is_allowed) {
        http_add_header(http, "WWW-Authenticate", STR("Bearer"));
        refuse(http, 401, "unauthorized",
               "send the gateway's token as Authorization: Bearer TOKEN");
    } else if (!takes_method(endpoint, http->method)) {
        http_refuse_method(http, endpoint->method);
    } else if (endpoint->access == ACCESS_VISITOR && caller < CALLER_OPERATOR &&
               !admit_stranger(router, http)) {
        refuse(http, 429, "rate_limited", "too many requests from this address; wait a moment");
    } else {
        struct accepted *accepted = ARENA_NEW(&http->arena, struct accepted);
        *accepted = (struct accepted){endpoint, {router->runtime, part, http, caller}};
        http->note = accepted;
        if (caller == CALLER_STRANGER)
            http->max_body = size_min(http->max_body,
                                      endpoint == &webhook ? WEBHOOK_BODY_MAX : STRANGER_BODY_MAX);
    }
}

static void on_headers(void *context, struct http_request *http)
{
    struct router *router = context;
    judge(router, http, identify(router->runtime->deployment, http));
}

static void on_local_headers(void *router, struct http_request *http)
{
    judge(router, http, CALLER_LOCAL);
}

static void on_request(UNUSED void *router, struct http_request *http)
{
    const struct accepted *accepted = http->note;
    accepted->endpoint->handle(&accepted->call);
}

struct router *router_open(struct runtime *runtime, struct accounts *accounts, int state_fd,
                           struct error *error)
{
    const struct options *options = runtime->options;
    const struct settings *settings = runtime->deployment->settings;
    AUTO(arena_release) struct arena arena = {0};
    struct listen_address network = {settings->listen_host.ptr, settings->listen_port, NULL};
    if (options->listen_host[0])
        network = (struct listen_address){options->listen_host, options->listen_port, NULL};
    struct listen_address local = {.socket_path = state_dir_socket_path(&arena, state_fd).ptr};

    struct router *router = NEW(struct router);
    *router = (struct router){
        .runtime = runtime, .accounts = accounts, .addresses.window_ms = RATE_MINUTE_MS};
    router->server =
        http_server_open(runtime->loop, &network, &settings->limits,
                         &(struct http_server_hooks){on_headers, on_request, router}, error);
    if (router->server)
        router->control = http_server_open(
            runtime->loop, &local, &settings->limits,
            &(struct http_server_hooks){on_local_headers, on_request, router}, error);
    if (router->control)
        return router;
    router_close(router);
    return NULL;
}

void router_close(struct router *router)
{
    if (!router)
        return;
    http_server_close(router->server);
    http_server_close(router->control);
    rate_limit_release(&router->addresses);
    free(router);
}

void router_reload(struct router *router)
{
    http_server_set_limits(router->server, runtime_limits(router->runtime));
}

struct str router_address(const struct router *router, struct arena *arena)
{
    return http_server_address(router->server, arena);
}

bool router_busy(const struct router *router)
{
    return http_server_busy(router->server) || http_server_busy(router->control);
}
