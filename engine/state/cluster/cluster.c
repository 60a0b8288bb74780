/* One batch is under way at a time, so that all that gathers meanwhile shares the next fsync. */
#include "engine/state/cluster/cluster.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/state/cluster/connection.h"
#include "stdlib/base/random.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    PROCESS_ID_BYTES = 6,
    BEATS_PER_LEASE = 10,
    BEATS_TRUSTED = 7, /* the rest of a lease is a margin */
    BEATS_UNTIL_UNREADY = 2,
    BEATS_FOR_REPLICA = 3,
    REDIAL_MS = 100,
};

enum standing {
    APART,
    JOINING,
    LOADING, /* a member, whose watchers' first calls are not yet answered */
    READY,
};

struct cluster {
    struct arena arena;
    struct cluster_setup setup;
    struct connection *connection;

    enum standing standing;
    bool stopped; /* it does not connect again */
    bool leaving;
    struct str process; /* tells its own former memberships from another engine's */
    uint64_t joins;
    struct buf member;
    struct error problem; /* why it is no member */
    int64_t trusted_until_ms;
    bool has_replica;

    struct batch open;
    struct batch sent;
    struct batch failing;
    bool under_way; /* the one that was sent, until its callbacks have run */
    int64_t sent_ms;

    TAILQ_HEAD(, cluster_watcher) watchers;
    struct timer flush;
    struct timer beat;
    struct timer expiry;
    struct timer redial;
};

#define EACH_WATCHER(watcher, cluster)                                                             \
    for (const struct cluster_watcher *(watcher) = TAILQ_FIRST(&(cluster)->watchers); (watcher);   \
         (watcher) = TAILQ_NEXT(watcher, siblings))

static void tell_watchers(const struct cluster *cluster, enum cluster_event event)
{
    EACH_WATCHER (watcher, cluster) {
        if (watcher->on[event])
            watcher->on[event](watcher->context);
    }
}

static int64_t beats_ms(const struct cluster *cluster, int64_t beats)
{
    return cluster->setup.lease_ms * beats / BEATS_PER_LEASE;
}

static void trust_from(struct cluster *cluster, int64_t start_ms)
{
    cluster->trusted_until_ms = start_ms + beats_ms(cluster, BEATS_TRUSTED);
    int64_t left_ms = cluster->trusted_until_ms - clock_steady_ms();
    timer_start(&cluster->expiry, left_ms > 0 ? left_ms : 0);
}

static bool is_visitor(const struct cluster *cluster)
{
    return !cluster->setup.node.len;
}

static void fail_open_batch(struct cluster *cluster)
{
    cluster->failing = cluster->open;
    cluster->open = (struct batch){0};
    batch_end(&cluster->failing, NULL, &cluster->problem);
}

/* Never from a callback of a batch. */
static void lose(void *context, const char *why)
{
    struct cluster *cluster = context;
    bool was_member = cluster->standing >= LOADING;
    struct error problem;
    error_format(&problem, 0, "Redis at %s: %s", connection_url(cluster->connection).ptr, why);
    if (!cluster->stopped && (was_member || strcmp(problem.message, cluster->problem.message) != 0))
        log_error(was_member ? "cluster lost" : "cannot join the cluster",
                  LOG_TEXT("cause", problem.message));
    cluster->problem = problem;
    cluster->standing = APART;
    cluster->under_way = false;
    connection_hang_up(cluster->connection);
    timer_stop(&cluster->beat);
    timer_stop(&cluster->expiry);
    if (!cluster->stopped)
        timer_start(&cluster->redial, REDIAL_MS);
    batch_end(&cluster->sent, NULL, &cluster->problem);
    fail_open_batch(cluster);
    if (was_member)
        tell_watchers(cluster, CLUSTER_LOST);
}

static void send_batch(struct cluster *cluster)
{
    connection_run(cluster->connection, &cluster->sent,
                   cluster->has_replica ? beats_ms(cluster, BEATS_FOR_REPLICA) : 0);
    buf_release(&cluster->sent.words);
    cluster->under_way = true;
    cluster->sent_ms = clock_steady_ms();
    if (is_visitor(cluster))
        trust_from(cluster, cluster->sent_ms);
}

static void flush(void *context)
{
    struct cluster *cluster = context;
    if (cluster->standing < LOADING)
        fail_open_batch(cluster);
    if (cluster->standing < LOADING || cluster->under_way)
        return;
    tell_watchers(cluster, CLUSTER_BATCH);
    if (cluster->leaving)
        batch_add(&cluster->open, "leave", NULL, NULL, NULL);
    cluster->leaving = false;
    cluster->sent = cluster->open;
    cluster->open = (struct batch){0};
    if (cluster->sent.word_count)
        send_batch(cluster);
    else
        batch_end(&cluster->sent, NULL, NULL);
}

void cluster_call(struct cluster *cluster, const char *operation, const struct strs *args,
                  cluster_replied *replied, void *context)
{
    batch_add(&cluster->open, operation, args, replied, context);
    timer_soon(&cluster->flush);
}

void cluster_sync(struct cluster *cluster, cluster_synced *done, void *context)
{
    batch_add_sync(&cluster->open, done, context);
    timer_soon(&cluster->flush);
}

void cluster_send_batch(struct cluster *cluster)
{
    timer_soon(&cluster->flush);
}

void cluster_keep_count(void *count, const redisReply *reply, const struct error *error)
{
    if (!error)
        *(size_t *)count = (size_t)redis_int(reply);
}

void cluster_forget(struct cluster *cluster, const void *context)
{
    batch_forget(&cluster->sent, context);
    batch_forget(&cluster->failing, context);
    batch_forget(&cluster->open, context);
}

void cluster_send(struct cluster *cluster, struct str member, const char *topic, struct str payload)
{
    cluster_call(cluster, "send", WORDS(member, str_from(topic), payload), NULL, NULL);
}

static void on_renewed(void *context, const redisReply *reply, const struct error *error)
{
    struct cluster *cluster = context;
    if (error)
        return;
    cluster->has_replica = redis_int(reply);
    trust_from(cluster, cluster->sent_ms);
    if (!is_visitor(cluster))
        timer_start(&cluster->beat, beats_ms(cluster, 1));
}

static void beat(void *context)
{
    struct cluster *cluster = context;
    cluster_call(cluster, "beat", NULL, on_renewed, cluster);
    tell_watchers(cluster, CLUSTER_BEAT);
}

static void on_loaded(void *context, const struct error *error)
{
    struct cluster *cluster = context;
    if (!error)
        cluster->standing = READY;
}

static void on_joined(void *context, const redisReply *reply, const struct error *error)
{
    struct cluster *cluster = context;
    if (error)
        return;
    fail_open_batch(cluster);
    cluster->standing = LOADING;
    cluster->setup.introduce = NULL;
    on_renewed(cluster, reply, NULL);
    tell_watchers(cluster, CLUSTER_JOINED);
    cluster_sync(cluster, on_loaded, cluster);
}

static void join(void *context)
{
    struct cluster *cluster = context;
    struct strs args = {0};
    if (cluster->setup.introduce)
        cluster->setup.introduce(cluster->setup.context, &cluster->sent.arena, &args);
    batch_add(&cluster->sent, "join", &args, on_joined, cluster);
    send_batch(cluster);
}

static void on_replied(void *context, const redisReply *replies)
{
    struct cluster *cluster = context;
    if (clock_steady_ms() >= cluster->trusted_until_ms) {
        lose(cluster, "the lease could not be renewed in time");
        return;
    }
    batch_end(&cluster->sent, replies, NULL);
    if (is_visitor(cluster))
        timer_stop(&cluster->expiry);
    cluster->under_way = false;
    timer_soon(&cluster->flush);
}

/* What came before its join is in the state that the watchers then load. */
static void on_message(void *context, struct str message)
{
    const struct cluster *cluster = context;
    if (cluster->standing < LOADING)
        return;
    struct str topic;
    struct str payload;
    str_cut(message, ' ', &topic, &payload);
    EACH_WATCHER (watcher, cluster) {
        if (watcher->topic && str_is(topic, watcher->topic))
            watcher->on_message(watcher->context, payload);
    }
}

static void on_expiry(void *context)
{
    struct cluster *cluster = context;
    lose(cluster, cluster->standing >= LOADING && !is_visitor(cluster)
                      ? "the lease could not be renewed in time"
                      : "it does not answer");
}

static void dial(void *context)
{
    struct cluster *cluster = context;
    buf_truncate(&cluster->member, 0);
    buf_printf(&cluster->member, "%s/%s.%" PRIu64, cluster->setup.node.ptr, cluster->process.ptr,
               ++cluster->joins);
    cluster->has_replica = false;
    cluster->standing = JOINING;
    trust_from(cluster, clock_steady_ms());
    connection_dial(cluster->connection, buf_str(&cluster->member));
}

bool cluster_is_member(const struct cluster *cluster)
{
    return cluster->standing >= LOADING && clock_steady_ms() < cluster->trusted_until_ms;
}

uint32_t cluster_margin_ms(const struct cluster *cluster)
{
    return (uint32_t)beats_ms(cluster, BEATS_PER_LEASE - BEATS_TRUSTED);
}

bool cluster_has_replica(const struct cluster *cluster)
{
    return cluster->has_replica;
}

const char *cluster_problem(const struct cluster *cluster)
{
    bool overdue = cluster->under_way &&
                   clock_steady_ms() - cluster->sent_ms > beats_ms(cluster, BEATS_UNTIL_UNREADY);
    if (cluster->standing != READY)
        return "this node has not joined its cluster; its log says why";
    return overdue || !cluster_is_member(cluster) ? "Redis does not answer" : NULL;
}

const struct cluster_setup *cluster_setup(const struct cluster *cluster)
{
    return &cluster->setup;
}

struct str cluster_member(const struct cluster *cluster)
{
    return buf_str(&cluster->member);
}

void cluster_watch(struct cluster *cluster, struct cluster_watcher *watcher)
{
    TAILQ_INSERT_TAIL(&cluster->watchers, watcher, siblings);
}

struct cluster *cluster_open(const struct cluster_setup *setup, struct error *error)
{
    struct cluster *cluster = NEW(struct cluster);
    struct arena *arena = &cluster->arena;
    cluster->setup = *setup;
    cluster->setup.url = arena_copy(arena, setup->url);
    cluster->setup.prefix = arena_copy(arena, setup->prefix);
    cluster->setup.node = arena_copy(arena, setup->node);
    cluster->connection = connection_new(
        &cluster->setup, &(struct connection_hooks){join, on_replied, on_message, lose, cluster},
        error);
    if (!cluster->connection) {
        cluster_close(cluster);
        return NULL;
    }
    cluster->process = random_hex(arena, PROCESS_ID_BYTES);
    error_format(&cluster->problem, 0, "this node has not yet joined its cluster");
    TAILQ_INIT(&cluster->watchers);
    timer_init(&cluster->flush, setup->loop, flush, cluster);
    timer_init(&cluster->beat, setup->loop, beat, cluster);
    timer_init(&cluster->expiry, setup->loop, on_expiry, cluster);
    timer_init(&cluster->redial, setup->loop, dial, cluster);
    timer_soon(&cluster->redial);
    return cluster;
}

struct cluster *cluster_visit(const struct cluster_setup *setup, struct error *error)
{
    struct cluster *cluster = cluster_open(setup, error);
    if (!cluster)
        return NULL;
    cluster->stopped = true;
    do
        event_base_loop(setup->loop, EVLOOP_ONCE);
    while (cluster->standing != APART && cluster->standing != READY);
    if (cluster->standing == READY)
        return cluster;
    *error = cluster->problem;
    cluster_close(cluster);
    return NULL;
}

void cluster_leave(struct cluster *cluster, cluster_synced *done, void *context)
{
    cluster->stopped = cluster->leaving = true;
    cluster_sync(cluster, done, context);
}

void cluster_stop(struct cluster *cluster)
{
    if (!cluster)
        return;
    cluster->stopped = true;
    timer_stop(&cluster->redial);
    lose(cluster, "this node is stopping");
    TAILQ_INIT(&cluster->watchers);
    while (cluster->open.waiters.count)
        fail_open_batch(cluster);
}

void cluster_close(struct cluster *cluster)
{
    if (!cluster)
        return;
    connection_free(cluster->connection);
    batch_release(&cluster->open);
    timer_release(&cluster->flush);
    timer_release(&cluster->beat);
    timer_release(&cluster->expiry);
    timer_release(&cluster->redial);
    buf_release(&cluster->member);
    arena_release(&cluster->arena);
    free(cluster);
}
