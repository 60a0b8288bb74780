#include "engine/sessions/store.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/sessions/blob.h"

#include <stdlib.h>
#include <string.h>

/* How far back a turn is looked for, unless the query says that it may be older. */
enum { RECENT_TURNS = 100 };

/* As base64 they take half of the 32 MB that a request may hold; the rest is the new turn's. */
enum { RECENT_MEDIA = 8, RECENT_MEDIA_BYTES = 12000000 };

struct store {
    struct backend *backend;
};

struct call {
    struct store *store;
    store_done *done;
    void *context;
    struct store_listing *listing;

    /* A load walks from the newest message back. */
    struct store_query *query;
    size_t bytes;
    size_t turns;
    struct str last_turn;
    struct message summary;
    bool met_first_kept;
    bool met_question; /* of the turn that is looked for */
    size_t media;
    uint64_t media_bytes;

    /* Then it fetches their blobs, one at a time, so that no answer holds more. */
    VEC(struct part *) unfetched;
};

struct store *store_new(struct backend *backend)
{
    if (!backend)
        return NULL;
    struct store *store = NEW(struct store);
    store->backend = backend;
    return store;
}

void store_close(struct store *store)
{
    if (store)
        store->backend->close(store->backend);
    free(store);
}

static struct call *call_new(struct store *store, store_done *done, void *context)
{
    struct call *call = NEW(struct call);
    *call = (struct call){.store = store, .done = done, .context = context};
    return call;
}

static void call_end(void *context, UNUSED const struct store_answer *answer,
                     const struct error *error)
{
    struct call *call = context;
    call->done(call->context, error);
    free(call);
}

static void count_turn(struct call *call, const struct message *message)
{
    call->turns += !str_eq(message->turn, call->last_turn);
    call->last_turn = message->turn;
}

/* These three return whether older messages are wanted. */
static bool take_step(struct call *call, const struct message *message)
{
    struct store_query *query = call->query;
    *VEC_PUSH(query->arena, &query->found) = *message;
    call->met_question |= message->role == ROLE_USER;
    return true;
}

static bool take_recent(struct call *call, const struct message *message)
{
    struct store_query *query = call->query;
    bool summarised = call->summary.role == ROLE_SUMMARY;
    if (message->role == ROLE_SUMMARY) {
        if (summarised || query->verbatim)
            return true;
        call->summary = *message;
        /* The turn that it names may have been stored after it. */
        VEC_EACH (later, &query->found) {
            if (str_eq(later->turn, message->first_kept))
                return false;
        }
        return message->first_kept.len;
    }
    bool is_first_kept = summarised && str_eq(message->turn, call->summary.first_kept);
    if (call->met_first_kept && !is_first_kept)
        return false;
    call->met_first_kept = is_first_kept;
    *VEC_PUSH(query->arena, &query->found) = *message;
    call->bytes += message->turn.len;
    VEC_EACH (part, &message->parts)
        call->bytes += part->kind == PART_REASONING ? 0 : part->text.len;
    if (!str_eq(message->turn, query->current_turn))
        count_turn(call, message);
    return message->role != ROLE_RESET && call->bytes <= query->max_bytes;
}

static bool take(struct call *call, const struct message *message)
{
    struct store_query *query = call->query;
    if (!query->whole)
        return (query->turn.len ? take_step : take_recent)(call, message);
    *VEC_PUSH(query->arena, &query->found) = *message;
    return true;
}

/* Whether a part of the message just taken is to have its bytes, which then count as used. */
static bool allot_bytes(struct call *call, const struct message *message, const struct part *part)
{
    const struct store_query *query = call->query;
    if (query->without_media)
        return false;
    if (query->whole || query->turn.len)
        return true;
    if (str_eq(message->turn, query->current_turn) || call->turns > query->turns_with_media ||
        call->media == RECENT_MEDIA || blob_size(part) > RECENT_MEDIA_BYTES - call->media_bytes)
        return false;
    call->media++;
    call->media_bytes += blob_size(part);
    return true;
}

/* Bytes that came in the line are kept only if they are wanted, and others are noted to be fetched.
 */
static void settle_media(struct call *call, const struct message *message, bool was_taken)
{
    struct arena *arena = call->query->arena;
    VEC_EACH (part, &message->parts) {
        if (!part_is_media(part) || !was_taken || !allot_bytes(call, message, part))
            part->base64 = STR("");
        else if (part->base64.len)
            part->base64 = arena_copy(arena, part->base64);
        else if (part->blob.sha256.len)
            *VEC_PUSH(arena, &call->unfetched) = part;
    }
}

static void fetch_next(struct call *call);

static void on_fetched(void *context, const struct store_answer *answer, const struct error *error)
{
    struct call *call = context;
    if (error) {
        call_end(call, NULL, error);
        return;
    }
    struct part *part = call->unfetched.items[--call->unfetched.count];
    if (!blob_attach(part, answer->bytes, call->query->arena))
        log_warning("a stored picture or file is missing or damaged",
                    LOG_STR("session", call->query->session), LOG_STR("sha256", part->blob.sha256));
    fetch_next(call);
}

static void fetch_next(struct call *call)
{
    if (!call->unfetched.count) {
        call_end(call, NULL, NULL);
        return;
    }
    const struct part *part = call->unfetched.items[call->unfetched.count - 1];
    struct backend *backend = call->store->backend;
    /* A copy must not go without what may yet be read, since the original may be removed next. */
    struct store_order order = {STORE_FETCH, call->query->session, .sha256 = part->blob.sha256,
                                .skip_damaged = !call->query->whole};
    backend->run(backend, &order, on_fetched, call);
}

static void put_in_order(struct call *call)
{
    struct messages *found = &call->query->found;
    if (call->summary.role == ROLE_SUMMARY)
        *VEC_PUSH(call->query->arena, found) = call->summary;
    for (uint32_t low = 0, high = found->count; low + 1 < high; low++, high--) {
        struct message swapped = found->items[low];
        found->items[low] = found->items[high - 1];
        found->items[high - 1] = swapped;
    }
}

/* Whether a line is no step of the turn that is looked for. It keeps nothing of such a line, since
 * a search may cross a whole session, and damage to another turn does not end it. */
static bool pass_over(struct call *call, struct str line, bool *wants_more)
{
    const struct store_query *query = call->query;
    AUTO(arena_release) struct arena scratch = {0};
    struct message message;
    struct error damage;
    if (!message_read_line_apart(&message, line, &scratch, &scratch, &damage))
        return !memmem(str_ptr(line), line.len, query->turn.ptr, query->turn.len);
    if (message.role == ROLE_SUMMARY)
        return true;
    if (str_eq(message.turn, query->turn))
        return false;
    if (!query->however_old && !str_eq(message.turn, call->last_turn)) {
        message.turn = arena_copy(query->arena, message.turn);
        count_turn(call, &message);
    }
    /* All that a turn has before its question is stored along with that. */
    *wants_more = !call->met_question && call->turns <= RECENT_TURNS;
    return true;
}

static void read_page(struct call *call, uint64_t cursor);

static void on_page(void *context, const struct store_answer *answer, const struct error *error)
{
    struct call *call = context;
    struct store_query *query = call->query;
    bool wants_more = !error;
    for (size_t i = 0; wants_more && i < answer->lines.count; i++) {
        if (query->turn.len && pass_over(call, answer->lines.items[i], &wants_more))
            continue;
        struct message message;
        struct error damage;
        AUTO(arena_release) struct arena for_base64 = {0};
        if (!message_read_line_apart(&message, answer->lines.items[i], query->arena, &for_base64,
                                     &damage)) {
            error_prefix(&damage, "a stored message of this conversation is damaged");
            call_end(call, NULL, &damage);
            return;
        }
        uint32_t count = query->found.count;
        wants_more = take(call, &message);
        settle_media(call, &message, query->found.count > count);
    }
    if (wants_more && answer->cursor) {
        read_page(call, answer->cursor);
        return;
    }
    put_in_order(call);
    if (error)
        call_end(call, NULL, error);
    else
        fetch_next(call);
}

static void read_page(struct call *call, uint64_t cursor)
{
    struct backend *backend = call->store->backend;
    struct store_order order = {STORE_READ, call->query->session, .cursor = cursor};
    backend->run(backend, &order, on_page, call);
}

void store_load(struct store *store, struct store_query *query, store_done *done, void *context)
{
    struct call *call = call_new(store, done, context);
    call->query = query;
    query->found = (struct messages){0};
    read_page(call, 0);
}

void store_append(struct store *store, struct str session, bool one_off,
                  const struct message *messages, size_t count, store_done *done, void *context)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf line = {0};
    struct store_order order = {STORE_APPEND, session, .one_off = one_off};
    for (size_t i = 0; i < count; i++) {
        struct message message = messages[i];
        if (!message.created_ms)
            message.created_ms = (uint64_t)clock_wall_ms();
        order.active_ms = message.created_ms;
        blob_detach(&message, &arena, &order.blobs);
        buf_truncate(&line, 0);
        message_put_line(&line, &message);
        strs_push(&arena, &order.lines, arena_copy(&arena, buf_str(&line)));
    }
    store->backend->run(store->backend, &order, call_end, call_new(store, done, context));
}

static void on_listed(void *context, const struct store_answer *answer, const struct error *error)
{
    struct call *call = context;
    struct store_answer copy = {0};
    if (answer)
        record_clone(&store_answer_record, answer, call->listing->arena, &copy);
    call->listing->found = copy.sessions;
    call->listing->total = copy.total;
    call_end(call, NULL, error);
}

void store_list(struct store *store, struct store_listing *listing, store_done *done, void *context)
{
    struct call *call = call_new(store, done, context);
    call->listing = listing;
    struct store_order order = {STORE_LIST, .one_off = listing->one_off, .limit = listing->limit,
                                .oldest_first = listing->oldest_first,
                                .skip_damaged = !listing->complete};
    store->backend->run(store->backend, &order, on_listed, call);
}

void store_remove(struct store *store, const struct session_entry *session, store_done *done,
                  void *context)
{
    struct store_order order = {STORE_REMOVE, session->session, .one_off = session->one_off,
                                .active_ms = session->active_ms};
    store->backend->run(store->backend, &order, call_end, call_new(store, done, context));
}
