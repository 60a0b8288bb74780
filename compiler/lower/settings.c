/* The gateway's own settings. */
#include "compiler/lower/lower.h"

#include <arpa/inet.h>

#define LOOPBACK "127.0.0.1"

static uint32_t lower_limit(const struct ast *node, uint32_t otherwise, double least, double most)
{
    double value = ast_number(node, otherwise);
    return value >= least && value <= most ? (uint32_t)value : otherwise;
}

/* The schema check has reported any that is out of range. */
static void lower_limits(const struct ast *source, struct limits *limits)
{
#define LIMIT(name, otherwise, least, most, meaning)                                               \
    limits->name = lower_limit(ast_get(source, #name), otherwise, least, most);
#include "stdlib/artifact/limits.def"
#undef LIMIT
}

static struct str lower_listen_host(struct lowering *lowering, struct ast *gateway)
{
    struct str bind = ast_str(ast_get(gateway, "bind"));
    struct ast *tls = ast_get(gateway, "tls");
    /* What was meant to be encrypted must not go out in the clear. */
    if (ast_count(tls) && ast_bool(ast_get(tls, "enabled"), true))
        return STR(LOOPBACK);
    if (str_is(bind, "lan"))
        return STR("0.0.0.0");
    if (!str_is(bind, "custom"))
        return STR(LOOPBACK);

    struct ast *node = ast_get(gateway, "customBindHost");
    struct str host = lower_folded(lowering, node);
    struct in6_addr address;
    if (inet_pton(AF_INET, host.ptr, &address) == 1 || inet_pton(AF_INET6, host.ptr, &address) == 1)
        return host;
    if (!ast_has(node, AST_UNSET))
        lower_unsupported(lowering, ast_or(node, ast_get(gateway, "bind")),
                          "the engine needs a numeric address in gateway.customBindHost, and "
                          "listens on loopback without one");
    return STR(LOOPBACK);
}

static struct str lower_token(struct lowering *lowering, struct ast *auth)
{
    struct ast *mode = ast_get(auth, "mode");
    struct ast *token = ast_get(auth, "token");
    bool by_password = mode ? str_is(ast_str(mode), "password") : !token;
    return lower_secret(lowering, by_password ? ast_get(auth, "password") : token);
}

static struct send_policy lower_send_policy(struct lowering *lowering)
{
    struct ast *node = ast_at(lowering->root, "session.sendPolicy");
    struct send_policy policy = {.deny_by_default =
                                     str_is(ast_str(ast_get(node, "default")), "deny")};
    AST_EACH (rule, ast_get(node, "rules")) {
        *VEC_PUSH(lowering->arena, &policy.rules) = (struct send_rule){
            .deny = str_is(ast_str(ast_get(rule, "action")), "deny"),
            .channel = lower_folded(lowering, ast_at(rule, "match.channel")),
            .kind = lower_folded(lowering, ast_at(rule, "match.chatType")),
            .key_prefix = lower_folded(lowering, ast_at(rule, "match.keyPrefix")),
            .raw_key_prefix = lower_folded(lowering, ast_at(rule, "match.rawKeyPrefix")),
        };
    }
    return policy;
}

void lower_settings(struct lowering *lowering)
{
    struct settings *settings = &lowering->program->settings;
    struct ast *gateway = ast_get(lowering->root, "gateway");
    settings->listen_host = lower_listen_host(lowering, gateway);
    settings->listen_port = lower_limit(ast_get(gateway, "port"), DEFAULT_PORT, 0, UINT16_MAX);
    settings->token = lower_token(lowering, ast_get(gateway, "auth"));
    settings->bridge_token = lower_secret(lowering, ast_get(gateway, "bridge_token"));
    settings->webchat_public = ast_bool(ast_at(lowering->root, "channels.webchat.public"), false);
    settings->trusted_proxies = lower_texts(lowering, ast_get(gateway, "trustedProxies"));
    settings->cluster_redis = lower_url(lowering, ast_at(lowering->root, "cluster.redis"), "");
    settings->cluster_prefix =
        str_or(ast_str(ast_at(lowering->root, "cluster.prefix")), STR("ocl"));
    lower_limits(ast_get(gateway, "limits"), &settings->limits);
    settings->send_policy = lower_send_policy(lowering);
}
