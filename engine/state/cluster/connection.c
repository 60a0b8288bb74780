#include "engine/state/cluster/connection.h"

#include "engine/state/cluster/script.h"
#include "stdlib/base/alloc.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CHANNEL_COUNT = 2 }; /* that of all members, and its own */

struct connection {
    const struct cluster_setup *setup;
    struct connection_hooks hooks;
    struct redis_link *commands;
    struct redis_link *messages;
    struct buf channels; /* what their names start with */

    struct str member; /* empty once it has hung up */
    struct buf digest; /* of the script, once Redis has it */
    bool subscribed;

    int64_t replica_wait_ms;
    struct arena holder;
    const redisReply *held; /* the batch's replies, while a replica is awaited */
};

void connection_run(struct connection *connection, const struct batch *batch,
                    int64_t replica_wait_ms)
{
    connection->replica_wait_ms = replica_wait_ms;
    redis_link_send_joined(connection->commands,
                           WORDS(STR("EVALSHA"), buf_str(&connection->digest), STR("0"),
                                 connection->setup->prefix, buf_str(&connection->channels),
                                 connection->member, NUMBER(connection->setup->lease_ms)),
                           buf_str(&batch->words), batch->word_count);
}

static void on_broken(void *context, const char *why, UNUSED bool refused)
{
    const struct connection *connection = context;
    connection->hooks.on_broken(connection->hooks.context, why);
}

static void open_if_ready(const struct connection *connection)
{
    if (connection->digest.len && connection->subscribed)
        connection->hooks.on_open(connection->hooks.context);
}

/* A failover keeps only what a replica has, so nothing is acknowledged before one has it. */
static void await_replica(struct connection *connection, const redisReply *replies)
{
    connection->held = redis_copy(&connection->holder, replies);
    redis_link_send_words(connection->commands,
                          WORDS(STR("WAIT"), STR("1"), NUMBER(connection->replica_wait_ms)));
}

static void hand_over_held(struct connection *connection)
{
    AUTO(arena_release) struct arena holder = connection->holder;
    const redisReply *replies = connection->held;
    connection->holder = (struct arena){0};
    connection->held = NULL;
    connection->hooks.on_replied(connection->hooks.context, replies);
}

static void on_reply(void *context, const redisReply *reply)
{
    struct connection *connection = context;
    if (reply->type == REDIS_REPLY_ERROR) {
        on_broken(connection, reply->str, false);
    } else if (!connection->digest.len) {
        buf_add(&connection->digest, redis_text(reply));
        open_if_ready(connection);
    } else if (!connection->replica_wait_ms) {
        connection->hooks.on_replied(connection->hooks.context, reply);
    } else if (!connection->held) {
        await_replica(connection, reply);
    } else if (redis_int(reply)) {
        hand_over_held(connection);
    } else {
        on_broken(connection, "no replica confirmed a write", false);
    }
}

static void on_message(void *context, const redisReply *reply)
{
    struct connection *connection = context;
    if (reply->type == REDIS_REPLY_ERROR) {
        on_broken(connection, reply->str, false);
    } else if (!str_is(redis_text(redis_item(reply, 0)), "subscribe")) {
        connection->hooks.on_message(connection->hooks.context, redis_text(redis_item(reply, 2)));
    } else {
        connection->subscribed = redis_int(redis_item(reply, 2)) == CHANNEL_COUNT;
        open_if_ready(connection);
    }
}

static void load_script(void *context)
{
    const struct connection *connection = context;
    AUTO(buf_release) struct buf script = {0};
    script_put(&script);
    redis_link_send_words(connection->commands,
                          WORDS(STR("SCRIPT"), STR("LOAD"), buf_str(&script)));
}

static void subscribe(void *context)
{
    const struct connection *connection = context;
    AUTO(buf_release) struct buf own = {0};
    buf_add(&own, buf_str(&connection->channels));
    buf_add(&own, connection->member);
    redis_link_send_words(connection->messages,
                          WORDS(STR("SUBSCRIBE"), buf_str(&connection->channels), buf_str(&own)));
}

void connection_dial(struct connection *connection, struct str member)
{
    connection->member = member;
    redis_link_dial(connection->commands);
    if (connection->member.len)
        redis_link_dial(connection->messages);
}

void connection_hang_up(struct connection *connection)
{
    redis_link_hang_up(connection->commands);
    redis_link_hang_up(connection->messages);
    connection->member = STR("");
    buf_truncate(&connection->digest, 0);
    connection->subscribed = false;
    connection->held = NULL;
    arena_release(&connection->holder);
}

struct str connection_url(const struct connection *connection)
{
    return redis_link_url(connection->commands)->shown;
}

struct connection *connection_new(const struct cluster_setup *setup,
                                  const struct connection_hooks *hooks, struct error *error)
{
    struct connection *connection = NEW(struct connection);
    connection->setup = setup;
    connection->hooks = *hooks;
    connection->commands = redis_link_new(
        setup->loop, setup->url,
        &(struct redis_link_hooks){load_script, on_reply, on_broken, connection}, error);
    connection->messages = redis_link_new(
        setup->loop, setup->url,
        &(struct redis_link_hooks){subscribe, on_message, on_broken, connection}, error);
    if (!connection->commands || !connection->messages) {
        connection_free(connection);
        return NULL;
    }
    /* Channels are common to all of a server's databases. */
    buf_printf(&connection->channels, "%s::%" PRIu64 ":", setup->prefix.ptr,
               redis_link_url(connection->commands)->server.database);
    return connection;
}

void connection_free(struct connection *connection)
{
    if (!connection)
        return;
    redis_link_free(connection->commands);
    redis_link_free(connection->messages);
    buf_release(&connection->channels);
    buf_release(&connection->digest);
    arena_release(&connection->holder);
    free(connection);
}
