/* A person's rows, messages and replies in a cluster's Redis. */
#include "engine/cli/admin/erasure.h"
#include "engine/gateway/intake/notice.h"
#include "stdlib/base/json_reader.h"

enum { MESSAGE_KEY, MESSAGE_WAITS, MESSAGE_EVENT, MESSAGE_SESSION, MESSAGE_TURN };
enum { PART_ID, PART_REPLY, PART_CHANNEL, PART_CHAT, PART_POSTED_IN };

static struct str text_at(const redisReply *row, size_t index)
{
    return redis_text(redis_item(row, index));
}

/* Each returns the arguments of the operation that erases the row, if it is theirs. */

/* An event is the items of a JSON array, with the channel first and the chat third. */
static struct strs claim_message(struct erasure *erasure, const redisReply *row,
                                 struct arena *arena)
{
    struct error none;
    AUTO(json_release)
    struct json_object *json = json_parse_object(
        arena_printf(arena, "{\"event\":[%s]}", text_at(row, MESSAGE_EVENT).ptr), &none);
    struct json_object *event = json_get(json, "event");
    struct trace trace = {json_str(json_at(event, 0)), json_str(json_at(event, 2)),
                          text_at(row, MESSAGE_SESSION), .marks[0] = text_at(row, MESSAGE_TURN)};
    struct strs args = {0};
    if (erasure_claim(erasure, &trace)) {
        erasure->waiting |= redis_int(redis_item(row, MESSAGE_WAITS)) != 0;
        strs_push(arena, &args, text_at(row, MESSAGE_KEY));
    }
    return args;
}

static struct strs claim_part(struct erasure *erasure, const redisReply *row, struct arena *arena)
{
    struct str turn = notice_turn(text_at(row, PART_REPLY));
    struct trace trace = {text_at(row, PART_CHANNEL), text_at(row, PART_CHAT), STR(""), {turn}};
    trace.marks[1] = erasure_chat_mark(trace.channel, text_at(row, PART_POSTED_IN), arena);
    struct strs args = {0};
    if (erasure_claim(erasure, &trace))
        strs_push(arena, &args, text_at(row, PART_ID));
    return args;
}

/* A scan takes a cursor, and answers with the next and a page of rows. Both ends are "0". */
static const struct collection {
    enum erased_kind kind;
    const char *scan;
    struct strs (*claim)(struct erasure *erasure, const redisReply *row, struct arena *arena);
    const char *erase;
} collections[] = {
    {ERASED_INBOX, "inbox_scan", claim_message, "inbox_erase"},
    {ERASED_OUTBOX, "outbox_scan", claim_part, "outbox_erase"},
};

static bool go_through(struct erasure *erasure, const struct collection *collection, bool erases)
{
    struct admin *admin = erasure->admin;
    struct str cursor = STR("0");
    do {
        AUTO(arena_release) struct arena arena = {0};
        const redisReply *page =
            cluster_await(admin->cluster, collection->scan, WORDS(cursor), &arena, &admin->error);
        if (!page)
            return false;
        cursor = arena_copy(&admin->arena, text_at(page, 0));
        const redisReply *rows = redis_item(page, 1);
        for (size_t i = 0; i < rows->elements; i++) {
            struct strs args = collection->claim(erasure, rows->element[i], &arena);
            if (!erases || !args.count)
                continue;
            const redisReply *erased = admin_call(admin, collection->erase, &args);
            if (!erased)
                return false;
            erasure->counts[collection->kind] += (size_t)redis_int(erased);
            erasure->in_redis = true;
        }
    } while (!str_is(cursor, "0"));
    return true;
}

bool erasure_in_cluster(struct erasure *erasure, bool erases)
{
    if (!erasure->admin->cluster)
        return true;
    struct tables *tables = admin_cluster_tables(erasure->admin);
    if (!tables || !erasure_in_tables(erasure, tables, false))
        return false;
    for (size_t i = 0; i < COUNT_OF(collections); i++) {
        if (!go_through(erasure, &collections[i], erases))
            return false;
    }
    if (erasure->waiting)
        return error_set(&erasure->admin->error, STILL_UNDER_WAY);
    if (erases && !erasure_in_tables(erasure, tables, true))
        return false;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        erasure->in_redis |= erasure->rows[table] > 0;
    return true;
}
