#include "engine/state/redis/client.h"

#include "engine/os/clock.h"
#include "stdlib/base/alloc.h"

#include <stdlib.h>
#include <sys/queue.h>

enum { REDIAL_MS = 100, REPLICA_WAIT_MS = 1000 };

struct command {
    struct buf words;
    size_t word_count;
    bool needs_replica;
    struct arena arena;
    const redisReply *held; /* its reply, while that of the question after it is awaited */
    int64_t deadline_ms;
    redis_replied *replied;
    void *context;
    STAILQ_ENTRY(command) queue;
};

struct redis_client {
    struct redis_link *link;
    int64_t patience_ms;
    struct str script;
    struct buf digest;               /* of the script, once this connection has loaded it */
    STAILQ_HEAD(, command) commands; /* without an answer, oldest first */
    struct error problem;            /* why the commands wait */
    struct timer dial;
    struct timer deadline;
};

static void watch_deadline(struct redis_client *client)
{
    const struct command *first = STAILQ_FIRST(&client->commands);
    int64_t left = first ? first->deadline_ms - clock_steady_ms() : 0;
    if (first)
        timer_start(&client->deadline, left > 0 ? left : 0);
    else
        timer_stop(&client->deadline);
}

static void end_first(struct redis_client *client, const redisReply *reply, const char *failure)
{
    struct command *command = STAILQ_FIRST(&client->commands);
    STAILQ_REMOVE_HEAD(&client->commands, queue);
    watch_deadline(client);
    struct error error;
    if (failure)
        error_format(&error, 0, "Redis at %s: %s", redis_link_url(client->link)->shown.ptr,
                     failure);
    command->replied(command->context, failure ? NULL : reply, failure ? &error : NULL);
    buf_release(&command->words);
    arena_release(&command->arena);
    free(command);
}

static void fail_until(struct redis_client *client, int64_t deadline_ms, const char *failure)
{
    for (const struct command *first;
         (first = STAILQ_FIRST(&client->commands)) && first->deadline_ms <= deadline_ms;)
        end_first(client, NULL, failure);
}

static bool awaits_digest(const struct redis_client *client)
{
    return client->script.len && !client->digest.len;
}

static void transmit(const struct redis_client *client, struct command *command)
{
    const struct strs *call = WORDS(STR("EVALSHA"), buf_str(&client->digest), STR("0"));
    command->held = NULL;
    redis_link_send_joined(client->link, client->script.len ? call : &(struct strs){0},
                           buf_str(&command->words), command->word_count);
    if (command->needs_replica && redis_link_had_replica(client->link))
        redis_link_send_words(client->link, WORDS(STR("WAIT"), STR("1"), NUMBER(REPLICA_WAIT_MS)));
    else if (command->needs_replica)
        redis_link_send_words(client->link, WORDS(STR("ROLE")));
}

static void transmit_all(const struct redis_client *client)
{
    for (struct command *each = STAILQ_FIRST(&client->commands); each;
         each = STAILQ_NEXT(each, queue))
        transmit(client, each);
}

static void on_open(void *context)
{
    struct redis_client *client = context;
    error_format(&client->problem, 0, "it does not answer");
    buf_truncate(&client->digest, 0);
    if (awaits_digest(client))
        redis_link_send_words(client->link, WORDS(STR("SCRIPT"), STR("LOAD"), client->script));
    else
        transmit_all(client);
}

static void on_broken(void *context, const char *why, bool refused)
{
    struct redis_client *client = context;
    error_format(&client->problem, 0, "%s", why);
    timer_start(&client->dial, REDIAL_MS);
    if (refused)
        fail_until(client, clock_steady_ms() + client->patience_ms, why);
}

static void start_over(struct redis_client *client, const char *why)
{
    struct error problem;
    error_format(&problem, 0, "%s", why);
    redis_link_hang_up(client->link);
    on_broken(client, problem.message, false);
}

/* If a replica has come or gone, the command is sent again to whichever is the primary then. */
static void on_answer(struct redis_client *client, const redisReply *reply)
{
    struct command *command = STAILQ_FIRST(&client->commands);
    if (command->needs_replica && !command->held) {
        command->held = redis_copy(&command->arena, reply);
        return;
    }
    if (command->held && reply->type != REDIS_REPLY_ERROR) {
        if (redis_link_had_replica(client->link) ? !redis_int(reply)
                                                 : redis_role_has_replica(reply)) {
            start_over(client, "no replica confirmed a write");
            return;
        }
        reply = command->held;
    }
    end_first(client, reply, reply->type == REDIS_REPLY_ERROR ? reply->str : NULL);
}

static void on_reply(void *context, const redisReply *reply)
{
    struct redis_client *client = context;
    if (reply->type == REDIS_REPLY_ERROR &&
        (awaits_digest(client) || str_starts_with(str_from(reply->str), STR("NOSCRIPT")))) {
        start_over(client, reply->str);
    } else if (awaits_digest(client)) {
        buf_add(&client->digest, redis_text(reply));
        transmit_all(client);
    } else {
        on_answer(client, reply);
    }
}

static void dial(void *context)
{
    struct redis_client *client = context;
    if (!STAILQ_EMPTY(&client->commands))
        redis_link_dial(client->link);
}

/* Answers come in order, so a connection that owes one is of no more use. */
static void on_deadline(void *context)
{
    struct redis_client *client = context;
    struct error problem = client->problem;
    if (STAILQ_FIRST(&client->commands)->deadline_ms <= clock_steady_ms()) {
        redis_link_hang_up(client->link);
        timer_start(&client->dial, REDIAL_MS);
        fail_until(client, clock_steady_ms(), problem.message);
    }
    watch_deadline(client);
}

static void submit(struct redis_client *client, const struct strs *words, bool needs_replica,
                   redis_replied *replied, void *context)
{
    struct command *command = NEW(struct command);
    *command = (struct command){.word_count = words->count,
                                .needs_replica = needs_replica,
                                .deadline_ms = clock_steady_ms() + client->patience_ms,
                                .replied = replied,
                                .context = context};
    VEC_EACH (word, words)
        redis_put_word(&command->words, *word);
    STAILQ_INSERT_TAIL(&client->commands, command, queue);
    if (command == STAILQ_FIRST(&client->commands))
        watch_deadline(client);
    bool is_open = redis_link_is_open(client->link);
    if (is_open && !awaits_digest(client))
        transmit(client, command);
    else if (!is_open && !timer_running(&client->dial))
        timer_soon(&client->dial);
}

void redis_client_use_script(struct redis_client *client, struct str script)
{
    client->script = script;
}

void redis_client_send(struct redis_client *client, const struct strs *words,
                       redis_replied *replied, void *context)
{
    submit(client, words, false, replied, context);
}

void redis_client_write(struct redis_client *client, const struct strs *words,
                        redis_replied *replied, void *context)
{
    submit(client, words, redis_link_url(client->link)->sentinels.count, replied, context);
}

struct redis_client *redis_client_new(struct event_base *loop, struct str url, int64_t patience_ms,
                                      struct error *error)
{
    struct redis_client *client = NEW(struct redis_client);
    client->link = redis_link_new(
        loop, url, &(struct redis_link_hooks){on_open, on_reply, on_broken, client}, error);
    if (!client->link) {
        free(client);
        return NULL;
    }
    client->patience_ms = patience_ms;
    error_format(&client->problem, 0, "it does not answer");
    STAILQ_INIT(&client->commands);
    timer_init(&client->dial, loop, dial, client);
    timer_init(&client->deadline, loop, on_deadline, client);
    return client;
}

void redis_client_close(struct redis_client *client)
{
    redis_link_hang_up(client->link);
    fail_until(client, INT64_MAX, "the connection was closed");
    redis_link_free(client->link);
    timer_release(&client->dial);
    timer_release(&client->deadline);
    buf_release(&client->digest);
    free(client);
}
