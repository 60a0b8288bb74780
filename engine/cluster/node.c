#include "engine/cluster/node.h"

#include "engine/api/api.h"
#include "engine/core/log.h"
#include "engine/gateway/state_dir.h"
#include "engine/gateway/token.h"
#include "engine/sandbox/paths.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/random.h"
#include "stdlib/base/unicode.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { NAME_SUFFIX_BYTES = 3 };

struct node {
    struct gateway *gateway;
    struct cluster_watcher describer;
    struct cluster_watcher announcer;
};

static struct str url_of(const struct deployment *deployment)
{
    return vault_url(deployment->vault, &deployment->settings->cluster_redis);
}

bool node_is_clustered(const struct deployment *deployment)
{
    const struct guarded_url *redis = &deployment->settings->cluster_redis;
    return redis->url.len || redis->secret.len;
}

/* The host's name alone would not tell two engines on one host apart. */
static struct str new_name(struct arena *arena)
{
    char host[HOST_NAME_MAX + 1] = "";
    struct error unfit;
    gethostname(host, HOST_NAME_MAX);
    return arena_printf(arena, "%s-%s", node_name_check(str_from(host), &unfit) ? host : "node",
                        random_hex(arena, NAME_SUFFIX_BYTES).ptr);
}

bool node_name(const struct options *options, struct str state, struct arena *arena,
               struct str *name, struct error *error)
{
    struct str path = arena_printf(arena, "%s/node", state.ptr);
    AUTO(buf_release) struct buf content = {0};
    bool is_kept = file_read(path.ptr, KIB, &content, error);
    if (!is_kept && error->system != ENOENT)
        return false;
    struct str kept = arena_copy(arena, unicode_trim(buf_str(&content)));
    *name = str_or(str_from(options->node), is_kept ? kept : new_name(arena));
    if (is_kept && str_eq(*name, kept))
        return node_name_check(*name, error) || error_wrap(error, "%s", path.ptr);
    return file_replace(path.ptr, arena_printf(arena, "%s\n", name->ptr), 0600, error);
}

struct str node_artifact(const struct artifact *artifact, struct arena *arena)
{
    return arena_printf(arena, "%016" PRIx64, artifact_checksum(artifact));
}

/* What tells another gateway from another node of this one. */
static void introduce(void *context, struct arena *arena, struct strs *args)
{
    const struct gateway *gateway = context;
    const struct deployment *deployment = gateway->deployment;
    strs_push(arena, args, node_artifact(deployment->artifact, arena));
    strs_push(arena, args,
              token_is_generated(gateway->token) ? STR("") : digest_name(arena, deployment->token));
}

static void describe(struct gateway *gateway, cluster_replied *replied)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_put_str(&json, "node", cluster_setup(gateway->cluster)->node);
    json_put_str(&json, "address", api_address(gateway->api, &arena));
    json_put_str(&json, "state",
                 gateway->phase == GATEWAY_RUNNING ? STR("running") : STR("stopping"));
    json_put_str(&json, "artifact", node_artifact(gateway->deployment->artifact, &arena));
    json_put_str(&json, "version", STR(PACKAGE_VERSION));
    json_close_object(&json);
    struct strs args = {0};
    strs_push(&arena, &args, buf_str(&json));
    introduce(gateway, &arena, &args);
    cluster_call(gateway->cluster, "describe", &args, replied, NULL);
    if (gateway->phase == GATEWAY_RUNNING)
        cluster_call(gateway->cluster, "pins_review", NULL, NULL, NULL);
}

void node_describe(struct node *node)
{
    if (node)
        describe(node->gateway, NULL);
}

static void warn_of_dissent(UNUSED void *context, const redisReply *node, const struct error *error)
{
    if (!error && redis_text(node).len)
        log_warning("a node of this cluster has another config; unless one is rolling out, give "
                    "each gateway its own cluster.prefix",
                    LOG_STR("node", redis_text(node)));
}

static void on_joined(void *gateway)
{
    describe(gateway, warn_of_dissent);
}

bool node_find_cluster(const struct deployment *deployment, struct cluster_setup *setup,
                       struct error *error)
{
    const struct settings *settings = deployment->settings;
    setup->url = url_of(deployment);
    setup->prefix = settings->cluster_prefix;
    return setup->url.len ||
           error_set(error, "cluster.redis: %s",
                     vault_problem(deployment->vault, settings->cluster_redis.secret).ptr);
}

bool node_open(struct gateway *gateway, struct error *error)
{
    struct cluster_setup setup = {.loop = gateway->loop,
                                  .lease_ms = gateway_limits(gateway)->cluster_lease_ms,
                                  .introduce = introduce,
                                  .context = gateway};
    if (!state_dir_check_imported(gateway->roots.state, error) ||
        !node_find_cluster(gateway->deployment, &setup, error) ||
        !node_name(gateway->options, gateway->roots.state, &gateway->arena, &setup.node, error))
        return false;
    /* Offline nodes keep to themselves, so that they answer no customer of the others. */
    if (gateway->options->offline)
        setup.prefix = arena_printf(&gateway->arena, "%s+offline", setup.prefix.ptr);
    gateway->cluster = cluster_open(&setup, error);
    if (!gateway->cluster)
        return error_wrap(error, "cluster.redis");
    struct node *node = gateway->node = NEW(struct node);
    node->gateway = gateway;
    node->describer = (struct cluster_watcher){.on[CLUSTER_JOINED] = on_joined, .context = gateway};
    cluster_watch(gateway->cluster, &node->describer);
    return true;
}

bool node_may_reload(const struct gateway *gateway, const struct deployment *fresh,
                     struct error *error)
{
    const struct deployment *old = gateway->deployment;
    bool same = node_is_clustered(old) == node_is_clustered(fresh) &&
                str_eq(url_of(old), url_of(fresh)) &&
                str_eq(old->settings->cluster_prefix, fresh->settings->cluster_prefix);
    return same || error_set(error, "a change to cluster takes a restart");
}

static void log_ready(void *context, const struct error *error)
{
    const struct gateway *gateway = context;
    AUTO(arena_release) struct arena arena = {0};
    if (!error)
        log_info("ready", LOG_STR("address", api_address(gateway->api, &arena)),
                 LOG_STR("node", cluster_setup(gateway->cluster)->node));
}

static void announce(void *context)
{
    gateway_sync(context, log_ready, context);
}

void node_announce(struct node *node)
{
    if (!node)
        return;
    node->announcer =
        (struct cluster_watcher){.on[CLUSTER_JOINED] = announce, .context = node->gateway};
    cluster_watch(node->gateway->cluster, &node->announcer);
}

void node_close(struct node *node)
{
    if (node)
        cluster_close(node->gateway->cluster);
    free(node);
}

static int compare_rows(const void *a, const void *b)
{
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}

static void put_members(void *json, const redisReply *reply, const struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs rows = {0};
    for (size_t i = 0; !error && i < reply->elements; i++)
        strs_push(&arena, &rows, redis_text(reply->element[i]));
    if (rows.count)
        qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
    VEC_EACH (row, &rows)
        json_put_raw(json, NULL, *row);
}

void node_put_list(struct node *node, struct buf *json)
{
    cluster_call(node->gateway->cluster, "members", NULL, put_members, json);
}
