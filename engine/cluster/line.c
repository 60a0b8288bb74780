#include "engine/cluster/line.h"

#include "engine/cluster/script.h"
#include "stdlib/base/alloc.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CHANNEL_COUNT = 2 }; /* that of all members, and its own */

struct line {
    const struct cluster_setup *setup;
    struct line_hooks hooks;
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

void line_run(struct line *line, const struct batch *batch, int64_t replica_wait_ms)
{
    line->replica_wait_ms = replica_wait_ms;
    redis_link_send_joined(line->commands,
                           WORDS(STR("EVALSHA"), buf_str(&line->digest), STR("0"),
                                 line->setup->prefix, buf_str(&line->channels), line->member,
                                 NUMBER(line->setup->lease_ms)),
                           buf_str(&batch->words), batch->word_count);
}

static void on_broken(void *context, const char *why, UNUSED bool refused)
{
    const struct line *line = context;
    line->hooks.on_broken(line->hooks.context, why);
}

static void open_if_ready(const struct line *line)
{
    if (line->digest.len && line->subscribed)
        line->hooks.on_open(line->hooks.context);
}

/* A failover keeps only what a replica has, so nothing is acknowledged before one has it. */
static void await_replica(struct line *line, const redisReply *replies)
{
    line->held = redis_copy(&line->holder, replies);
    redis_link_send_words(line->commands,
                          WORDS(STR("WAIT"), STR("1"), NUMBER(line->replica_wait_ms)));
}

static void hand_over_held(struct line *line)
{
    AUTO(arena_release) struct arena holder = line->holder;
    const redisReply *replies = line->held;
    line->holder = (struct arena){0};
    line->held = NULL;
    line->hooks.on_replied(line->hooks.context, replies);
}

static void on_reply(void *context, const redisReply *reply)
{
    struct line *line = context;
    if (reply->type == REDIS_REPLY_ERROR) {
        on_broken(line, reply->str, false);
    } else if (!line->digest.len) {
        buf_add(&line->digest, redis_text(reply));
        open_if_ready(line);
    } else if (!line->replica_wait_ms) {
        line->hooks.on_replied(line->hooks.context, reply);
    } else if (!line->held) {
        await_replica(line, reply);
    } else if (redis_int(reply)) {
        hand_over_held(line);
    } else {
        on_broken(line, "no replica confirmed a write", false);
    }
}

static void on_message(void *context, const redisReply *reply)
{
    struct line *line = context;
    if (reply->type == REDIS_REPLY_ERROR) {
        on_broken(line, reply->str, false);
    } else if (!str_is(redis_text(redis_item(reply, 0)), "subscribe")) {
        line->hooks.on_message(line->hooks.context, redis_text(redis_item(reply, 2)));
    } else {
        line->subscribed = redis_int(redis_item(reply, 2)) == CHANNEL_COUNT;
        open_if_ready(line);
    }
}

static void load_script(void *context)
{
    const struct line *line = context;
    AUTO(buf_release) struct buf script = {0};
    script_put(&script);
    redis_link_send_words(line->commands, WORDS(STR("SCRIPT"), STR("LOAD"), buf_str(&script)));
}

static void subscribe(void *context)
{
    const struct line *line = context;
    AUTO(buf_release) struct buf own = {0};
    buf_add(&own, buf_str(&line->channels));
    buf_add(&own, line->member);
    redis_link_send_words(line->messages,
                          WORDS(STR("SUBSCRIBE"), buf_str(&line->channels), buf_str(&own)));
}

void line_dial(struct line *line, struct str member)
{
    line->member = member;
    redis_link_dial(line->commands);
    if (line->member.len)
        redis_link_dial(line->messages);
}

void line_hang_up(struct line *line)
{
    redis_link_hang_up(line->commands);
    redis_link_hang_up(line->messages);
    line->member = STR("");
    buf_truncate(&line->digest, 0);
    line->subscribed = false;
    line->held = NULL;
    arena_release(&line->holder);
}

struct str line_url(const struct line *line)
{
    return redis_link_url(line->commands)->shown;
}

struct line *line_new(const struct cluster_setup *setup, const struct line_hooks *hooks,
                      struct error *error)
{
    struct line *line = NEW(struct line);
    line->setup = setup;
    line->hooks = *hooks;
    line->commands =
        redis_link_new(setup->loop, setup->url,
                       &(struct redis_link_hooks){load_script, on_reply, on_broken, line}, error);
    line->messages =
        redis_link_new(setup->loop, setup->url,
                       &(struct redis_link_hooks){subscribe, on_message, on_broken, line}, error);
    if (!line->commands || !line->messages) {
        line_free(line);
        return NULL;
    }
    /* Channels are common to all of a server's databases. */
    buf_printf(&line->channels, "%s::%" PRIu64 ":", setup->prefix.ptr,
               redis_link_url(line->commands)->server.database);
    return line;
}

void line_free(struct line *line)
{
    if (!line)
        return;
    redis_link_free(line->commands);
    redis_link_free(line->messages);
    buf_release(&line->channels);
    buf_release(&line->digest);
    arena_release(&line->holder);
    free(line);
}
