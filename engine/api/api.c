#include "engine/api/api.h"

#include "engine/api/endpoint.h"
#include "engine/channels/accounts.h"
#include "engine/core/log.h"
#include "engine/core/secret.h"
#include "engine/gateway/state_dir.h"
#include "engine/net/address.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

#define STRANGER_BODY_MAX (64 * KIB)
#define WEBHOOK_BODY_MAX (256 * KIB)

enum access {
    ACCESS_ANYONE,
    ACCESS_VISITOR, /* anyone if WebChat is public, otherwise the operator */
    ACCESS_BRIDGE,
    ACCESS_OPERATOR,
    ACCESS_LOCAL,
};

struct api_endpoint {
    const char *method;
    const char *path;
    enum access access;
    void (*handle)(const struct api_call *call);
};

/* A request whose headers passed, while its body comes. */
struct accepted {
    const struct api_endpoint *endpoint;
    struct api_call call;
};

static const struct api_endpoint endpoints[] = {
#define ENDPOINT(method, path, access, handler) {method, path, access, handler},
#include "engine/api/endpoints.def"
#undef ENDPOINT
};

static void take_webhook(const struct api_call *call)
{
    accounts_take_webhook(call->gateway->accounts, call->http);
}

/* It is at whatever paths the accounts chose, and they check who calls. */
static const struct api_endpoint webhook = {"POST", NULL, ACCESS_ANYONE, take_webhook};

static const struct api_endpoint *find_endpoint(const struct gateway *gateway, struct str path)
{
    for (size_t i = 0; i < COUNT_OF(endpoints); i++) {
        struct str prefix;
        struct str rest;
        bool open_ended = str_cut(str_from(endpoints[i].path), '*', &prefix, &rest);
        if (open_ended ? str_starts_with(path, prefix) : str_eq(path, prefix))
            return &endpoints[i];
    }
    return accounts_have_webhook(gateway->accounts, path) ? &webhook : NULL;
}

static enum caller identify(const struct deployment *deployment, struct http_request *http)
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

static enum caller least_caller(const struct settings *settings, enum access access)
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
static bool admit_stranger(struct api *api, struct http_request *http)
{
    const struct settings *settings = api->gateway->deployment->settings;
    struct in6_addr address = client_address(settings, http);
    uint32_t wait_s = rate_limit_take(&api->addresses, address_customer(&address),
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

static void judge(struct api *api, struct http_request *http, enum caller caller)
{
    const struct deployment *deployment = api->gateway->deployment;
    const struct api_endpoint *endpoint = find_endpoint(api->gateway, http->path);
    http->from_stranger = caller == CALLER_STRANGER;
    bool is_head = str_is(http->method, "HEAD");
    bool is_allowed = endpoint && caller >= least_caller(deployment->settings, endpoint->access);
    if (!endpoint || (endpoint->access == ACCESS_LOCAL && caller != CALLER_LOCAL)) {
        http_refuse(http, 404, "not_found", "there is no such endpoint");
    } else if (!is_allowed && !deployment->token.len) {
        http_refuse(http, 503, "unavailable", "this node has yet to learn its cluster's token");
    } else if (!is_allowed) {
        http_add_header(http, "WWW-Authenticate", STR("Bearer"));
        refuse(http, 401, "unauthorized",
               "send the gateway's token as Authorization: Bearer TOKEN");
    } else if (!str_is(is_head ? STR("GET") : http->method, endpoint->method)) {
        http_add_header(http, "Allow", str_from(endpoint->method));
        http_refuse(http, 405, "method_not_allowed", "this endpoint takes %s", endpoint->method);
    } else if (endpoint->access == ACCESS_VISITOR && caller < CALLER_OPERATOR &&
               !admit_stranger(api, http)) {
        refuse(http, 429, "rate_limited", "too many requests from this address; wait a moment");
    } else {
        struct accepted *accepted = ARENA_NEW(&http->arena, struct accepted);
        *accepted = (struct accepted){endpoint, {api->gateway, http, caller}};
        http->note = accepted;
        if (caller == CALLER_STRANGER)
            http->max_body = size_min(http->max_body,
                                      endpoint == &webhook ? WEBHOOK_BODY_MAX : STRANGER_BODY_MAX);
    }
}

static void on_headers(void *context, struct http_request *http)
{
    struct api *api = context;
    judge(api, http, identify(api->gateway->deployment, http));
}

static void on_local_headers(void *api, struct http_request *http)
{
    judge(api, http, CALLER_LOCAL);
}

static void on_request(UNUSED void *api, struct http_request *http)
{
    const struct accepted *accepted = http->note;
    accepted->endpoint->handle(&accepted->call);
}

struct api *api_open(struct gateway *gateway, struct error *error)
{
    const struct options *options = gateway->options;
    const struct settings *settings = gateway->deployment->settings;
    AUTO(arena_release) struct arena arena = {0};
    struct listen_address network = {settings->listen_host.ptr, settings->listen_port, NULL};
    if (options->listen_host[0])
        network = (struct listen_address){options->listen_host, options->listen_port, NULL};
    struct listen_address local = {.socket_path =
                                       state_dir_socket_path(&arena, gateway->state_fd).ptr};

    struct api *api = NEW(struct api);
    *api = (struct api){.gateway = gateway, .addresses.window_ms = RATE_MINUTE_MS};
    api->server = http_server_open(gateway->loop, &network, &settings->limits,
                                   &(struct http_server_hooks){on_headers, on_request, api}, error);
    if (api->server)
        api->control =
            http_server_open(gateway->loop, &local, &settings->limits,
                             &(struct http_server_hooks){on_local_headers, on_request, api}, error);
    if (api->control)
        return api;
    api_close(api);
    return NULL;
}

void api_close(struct api *api)
{
    if (!api)
        return;
    http_server_close(api->server);
    http_server_close(api->control);
    rate_limit_release(&api->addresses);
    free(api);
}

void api_reload(struct api *api)
{
    http_server_set_limits(api->server, gateway_limits(api->gateway));
}

struct str api_address(const struct api *api, struct arena *arena)
{
    return http_server_address(api->server, arena);
}

bool api_busy(const struct api *api)
{
    return http_server_busy(api->server) || http_server_busy(api->control);
}
