#include "engine/gateway/runtime/node.h"

#include "engine/gateway/runtime/state_dir.h"
#include "engine/gateway/runtime/token.h"
#include "engine/os/log.h"
#include "engine/os/paths.h"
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
    struct runtime *runtime;
    const struct token *token;
    struct str address;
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
    const struct node *node = context;
    const struct deployment *deployment = node->runtime->deployment;
    strs_push(arena, args, node_artifact(deployment->artifact, arena));
    strs_push(arena, args,
              token_is_generated(node->token) ? STR("") : digest_name(arena, deployment->token));
}

static void describe(struct node *node, cluster_replied *replied)
{
    const struct runtime *runtime = node->runtime;
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_put_str(&json, "node", cluster_setup(runtime->cluster)->node);
    json_put_str(&json, "address", node->address);
    json_put_str(&json, "state",
                 runtime->phase == PHASE_RUNNING ? STR("running") : STR("stopping"));
    json_put_str(&json, "artifact", node_artifact(runtime->deployment->artifact, &arena));
    json_put_str(&json, "version", STR(PACKAGE_VERSION));
    json_close_object(&json);
    struct strs args = {0};
    strs_push(&arena, &args, buf_str(&json));
    introduce(node, &arena, &args);
    cluster_call(runtime->cluster, "describe", &args, replied, NULL);
    if (runtime->phase == PHASE_RUNNING)
        cluster_call(runtime->cluster, "pins_review", NULL, NULL, NULL);
}

void node_describe(struct node *node)
{
    if (node)
        describe(node, NULL);
}

static void warn_of_dissent(UNUSED void *context, const redisReply *node, const struct error *error)
{
    if (!error && redis_text(node).len)
        log_warning("a node of this cluster has another config; unless one is rolling out, give "
                    "each gateway its own cluster.prefix",
                    LOG_STR("node", redis_text(node)));
}

static void on_joined(void *node)
{
    describe(node, warn_of_dissent);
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

struct node *node_open(struct runtime *runtime, struct error *error)
{
    struct node *node = ARENA_NEW(&runtime->arena, struct node);
    node->runtime = runtime;
    struct cluster_setup setup = {.loop = runtime->loop,
                                  .lease_ms = runtime_limits(runtime)->cluster_lease_ms,
                                  .introduce = introduce,
                                  .context = node};
    if (!state_dir_check_imported(runtime->roots.state, error) ||
        !node_find_cluster(runtime->deployment, &setup, error) ||
        !node_name(runtime->options, runtime->roots.state, &runtime->arena, &setup.node, error))
        return NULL;
    /* Offline nodes keep to themselves, so that they answer no customer of the others. */
    if (runtime->options->offline)
        setup.prefix = arena_printf(&runtime->arena, "%s+offline", setup.prefix.ptr);
    runtime->cluster = cluster_open(&setup, error);
    if (!runtime->cluster) {
        error_prefix(error, "cluster.redis");
        return NULL;
    }
    node->describer = (struct cluster_watcher){.on[CLUSTER_JOINED] = on_joined, .context = node};
    cluster_watch(runtime->cluster, &node->describer);
    return node;
}

bool node_may_reload(const struct runtime *runtime, const struct deployment *fresh,
                     struct error *error)
{
    const struct deployment *old = runtime->deployment;
    bool same = node_is_clustered(old) == node_is_clustered(fresh) &&
                str_eq(url_of(old), url_of(fresh)) &&
                str_eq(old->settings->cluster_prefix, fresh->settings->cluster_prefix);
    return same || error_set(error, "a change to cluster takes a restart");
}

static void log_ready(void *context, const struct error *error)
{
    const struct node *node = context;
    if (!error)
        log_info("ready", LOG_STR("address", node->address),
                 LOG_STR("node", cluster_setup(node->runtime->cluster)->node));
}

static void announce(void *context)
{
    struct node *node = context;
    runtime_sync(node->runtime, log_ready, node);
}

void node_announce(struct node *node, const struct token *token, struct str address)
{
    if (!node)
        return;
    node->token = token;
    node->address = address;
    node->announcer = (struct cluster_watcher){.on[CLUSTER_JOINED] = announce, .context = node};
    cluster_watch(node->runtime->cluster, &node->announcer);
}

void node_close(struct node *node)
{
    if (node)
        cluster_close(node->runtime->cluster);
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
    cluster_call(node->runtime->cluster, "members", NULL, put_members, json);
}
