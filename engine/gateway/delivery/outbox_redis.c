/* The outbox of a cluster; see outbox.lua. */
#include "engine/gateway/delivery/outbox_backend.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/state/cluster/copy.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

static struct str text_at(const redisReply *reply, size_t index)
{
    return redis_text(redis_item(reply, index));
}

static int64_t int_at(const redisReply *reply, size_t index)
{
    return redis_int(redis_item(reply, index));
}

static int64_t kept_ms(const struct outbox *outbox)
{
    return limits_kept_ms(runtime_limits(outbox->runtime));
}

static void add(struct outbox *outbox, struct str key, uint32_t index,
                const struct delivery *delivery)
{
    const struct destination *to = &delivery->to;
    cluster_call(outbox->runtime->cluster, "outbox_add",
                 WORDS(key, FLAG(index == 0), NUMBER(index), to->channel, to->account, to->chat,
                       to->thread, to->reply_to, delivery->text, delivery_kind_name(delivery->kind),
                       delivery->message),
                 NULL, NULL);
}

static void kick(struct outbox *outbox, struct str queue)
{
    struct destination to = {0};
    str_cut(queue, '/', &to.channel, &queue);
    str_cut(queue, '/', &to.account, &to.chat);
    send_queues_kick(&outbox->queues, &to);
}

static void on_chats(void *outbox, const redisReply *reply, const struct error *error)
{
    for (size_t i = 0; !error && i < reply->elements; i++)
        kick(outbox, text_at(reply, i));
}

static void take_up(struct outbox *outbox, struct str channel, struct str account)
{
    cluster_call(outbox->runtime->cluster, "outbox_chats", WORDS(channel, account), on_chats,
                 outbox);
}

static void on_first(void *context, const redisReply *reply, const struct error *error)
{
    struct outbox_part *part = context;
    if (!error) {
        part->id = int_at(reply, 0);
        part->is_last = int_at(reply, 1);
        part->age_ms = int_at(reply, 2);
        part->key = arena_copy(&part->arena, text_at(reply, 3));
        part->index = int_at(reply, 4);
        part->unanswered = int_at(reply, 5);
        part->plain = int_at(reply, 6);
        part->delivery.to.thread = arena_copy(&part->arena, text_at(reply, 7));
        part->delivery.to.reply_to = arena_copy(&part->arena, text_at(reply, 8));
        part->delivery.text = arena_copy(&part->arena, text_at(reply, 9));
        part->delivery.kind = delivery_kind_named(text_at(reply, 10));
        part->delivery.message = arena_copy(&part->arena, text_at(reply, 11));
    }
    part->on_read(part, error);
}

static void read_first(struct outbox *outbox, struct outbox_part *part)
{
    const struct destination *to = &part->delivery.to;
    cluster_call(outbox->runtime->cluster, "outbox_first",
                 WORDS(to->channel, to->account, to->chat), on_first, part);
}

static void on_try(void *context, const redisReply *reply, const struct error *error)
{
    struct outbox_part *part = context;
    part->stale = !error && redis_int(reply) != part->unanswered + 1;
}

static void record_try(struct outbox *outbox, struct outbox_part *part)
{
    struct cluster *cluster = outbox->runtime->cluster;
    part->tried_by = arena_copy(&part->arena, cluster_member(cluster));
    cluster_call(cluster, "outbox_try", WORDS(NUMBER(part->id)), on_try, part);
}

static void record_result(struct outbox *outbox, const struct outbox_part *part)
{
    static const struct str verdicts[] = {
        [SEND_CONFIRMED] = STR_INIT("confirmed"), [SEND_RETRY] = STR_INIT("retry"),
        [SEND_RETRY_PLAIN] = STR_INIT("plain"),   [SEND_MOVED] = STR_INIT("moved"),
        [SEND_REFUSED] = STR_INIT("refused"),
    };
    const struct send_result *result = &part->result;
    cluster_call(outbox->runtime->cluster, "outbox_result",
                 WORDS(NUMBER(part->id), part->key, verdicts[result->verdict], part->tried_by,
                       FLAG(part->may_have_arrived), result->reason, result->moved_to,
                       result->message, result->posted_in, NUMBER(kept_ms(outbox))),
                 NULL, NULL);
}

static void on_state(void *context, const redisReply *reply, const struct error *error)
{
    struct delivery_report *report = context;
    for (enum delivery_state state = 0; !error && state <= DELIVERY_FAILED; state++) {
        if (str_is(text_at(reply, 0), delivery_state_names[state])) {
            report->state = state;
            report->reason = arena_copy(report->arena, text_at(reply, 1));
        }
    }
}

static bool read_state(struct outbox *outbox, struct str key, struct delivery_report *report,
                       UNUSED struct error *error)
{
    cluster_call(outbox->runtime->cluster, "outbox_state", WORDS(key), on_state, report);
    return true;
}

static void on_posts(void *context, const redisReply *reply, const struct error *error)
{
    struct outbox_posts *posts = context;
    struct arena *arena = posts->arena;
    for (size_t i = 0; !error && i < reply->elements; i++) {
        const redisReply *row = reply->element[i];
        *VEC_PUSH(arena, posts) = (struct outbox_post){
            .key = arena_copy(arena, text_at(row, 0)),
            .created_ms = int_at(row, 1),
            .to.channel = arena_copy(arena, text_at(row, 2)),
            .to.account = arena_copy(arena, text_at(row, 3)),
            .to.chat = arena_copy(arena, text_at(row, 4)),
            .message = arena_copy(arena, text_at(row, 5)),
        };
    }
}

static bool read_posts(struct outbox *outbox, struct str key, struct outbox_posts *posts,
                       UNUSED struct error *error)
{
    struct cluster *cluster = outbox->runtime->cluster;
    if (key.len)
        cluster_call(cluster, "outbox_posts", WORDS(key), on_posts, posts);
    else
        cluster_call(cluster, "outbox_latest_posts", WORDS(NUMBER(OUTBOX_LATEST_POSTS)), on_posts,
                     posts);
    return true;
}

struct counting {
    outbox_counted *put;
    struct buf *out;
};

static void on_counts(void *context, const redisReply *reply, const struct error *error)
{
    struct counting *counting = context;
    if (!error)
        counting->put(counting->out, int_at(reply, 0), int_at(reply, 1));
    free(counting);
}

static bool count_parts(struct outbox *outbox, outbox_counted *put, struct buf *out,
                        UNUSED struct error *error)
{
    struct counting *counting = NEW(struct counting);
    *counting = (struct counting){put, out};
    cluster_call(outbox->runtime->cluster, "outbox_counts", NULL, on_counts, counting);
    return true;
}

static void on_list(void *json, const redisReply *reply, const struct error *error)
{
    static const char *const texts[] = {"channel", "account", "chat", "reason", "text"};
    for (size_t i = 0; !error && i < reply->elements; i++) {
        const redisReply *row = reply->element[i];
        json_open_object(json, NULL);
        json_put_int(json, "id", int_at(row, 0));
        json_put_str(json, "state", text_at(row, 1));
        json_put_str(json, "created", CLOCK_TEXT(int_at(row, 2)));
        for (size_t j = 0; j < COUNT_OF(texts); j++)
            json_put_str(json, texts[j], text_at(row, 3 + j));
        json_close_object(json);
    }
}

static bool put_list(struct outbox *outbox, struct buf *json, UNUSED struct error *error)
{
    cluster_call(outbox->runtime->cluster, "outbox_list",
                 WORDS(NUMBER(OUTBOX_LISTED), NUMBER(OUTBOX_LISTED_CHARACTERS)), on_list, json);
    return true;
}

static void on_retried(void *count, const redisReply *reply, const struct error *error)
{
    *(size_t *)count = error ? 0 : (size_t)redis_int(reply);
}

static void retry(struct outbox *outbox, int64_t id, size_t *count)
{
    cluster_call(outbox->runtime->cluster, "outbox_retry", WORDS(NUMBER(id)), on_retried, count);
}

static void on_tended(UNUSED void *context, const redisReply *reply, const struct error *error)
{
    if (!error && redis_int(reply))
        log_error("reply set aside", LOG_INT("parts", redis_int(reply)),
                  LOG_TEXT("reason", OUTBOX_EXPIRED));
}

static void tend(void *context)
{
    const struct outbox *outbox = context;
    cluster_call(outbox->runtime->cluster, "outbox_tend",
                 WORDS(NUMBER(runtime_limits(outbox->runtime)->outbox_max_age_ms),
                       NUMBER(kept_ms(outbox)), STR(OUTBOX_EXPIRED)),
                 on_tended, NULL);
}

/* Queues that could not record a result do so now, before the part's next holder repeats it. */
static void wake(void *outbox)
{
    outbox_wake(outbox);
}

static void on_message(void *outbox, struct str queue)
{
    if (queue.len)
        kick(outbox, queue);
    else
        outbox_wake(outbox);
}

static void watch(struct outbox *outbox)
{
    outbox->watcher = (struct cluster_watcher){.on[CLUSTER_JOINED] = wake,
                                               .on[CLUSTER_BEAT] = tend,
                                               .topic = "outbox",
                                               .on_message = on_message,
                                               .context = outbox};
    cluster_watch(outbox->runtime->cluster, &outbox->watcher);
}

const struct outbox_backend outbox_in_redis = {
    .open = watch,
    .add = add,
    .take_up = take_up,
    .read_first = read_first,
    .record_try = record_try,
    .record_result = record_result,
    .state = read_state,
    .read_posts = read_posts,
    .count = count_parts,
    .put_list = put_list,
    .retry = retry,
};

bool outbox_copy(struct cluster *to, struct database *from, size_t *copied, struct error *error)
{
    return cluster_copy_rows(
        to, "outbox_add", from,
        "SELECT key, iif(id = min(id) OVER (PARTITION BY key), '1', ''), part, channel, account,"
        " chat, thread, reply_to, text, kind, message, created_ms, state, unanswered, plain, "
        "reason,"
        " coalesce(set_aside_ms, created_ms)"
        " FROM outbox WHERE state <> 'sent' ORDER BY id",
        copied, error);
}
