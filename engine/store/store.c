#include "engine/store/store.h"

#include "engine/core/clock.h"

#include <stdlib.h>

/* A turn that is sent again can have been overtaken only by the few that queued behind it, so the
 * search for one that was never stored need not read the whole session. */
enum { RECENT_TURNS = 100 };

enum { RECENT_MEDIA = 8 };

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
    size_t media;
    struct str last_turn;
    struct message summary;
    bool met_first_kept;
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

/* These two return whether older messages are wanted. */
static bool take_if_of_turn(struct call *call, const struct message *message)
{
    struct store_query *query = call->query;
    if (message->role != ROLE_SUMMARY && str_eq(message->turn, query->turn))
        *VEC_PUSH(query->arena, &query->found) = *message;
    call->turns += !str_eq(message->turn, call->last_turn);
    call->last_turn = message->turn;
    return call->turns <= RECENT_TURNS;
}

static void keep_recent_media(struct call *call, const struct message *message)
{
    const struct store_query *query = call->query;
    if (str_eq(message->turn, query->current_turn))
        return;
    call->turns += !str_eq(message->turn, call->last_turn);
    call->last_turn = message->turn;
    VEC_EACH (part, &message->parts) {
        if (part_is_media(part) &&
            (call->turns > query->turns_with_media || ++call->media > RECENT_MEDIA))
            part->base64 = STR("");
    }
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
    keep_recent_media(call, message);
    return message->role != ROLE_RESET && call->bytes <= query->max_bytes;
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

static void read_page(struct call *call, uint64_t cursor);

static void on_page(void *context, const struct store_answer *answer, const struct error *error)
{
    struct call *call = context;
    struct store_query *query = call->query;
    bool wants_more = !error;
    for (size_t i = 0; wants_more && i < answer->lines.count; i++) {
        struct message message;
        struct error damage;
        if (!message_read_line(&message, answer->lines.items[i], query->arena, &damage)) {
            error_prefix(&damage, "a stored message of this conversation is damaged");
            call_end(call, NULL, &damage);
            return;
        }
        if (query->whole)
            *VEC_PUSH(query->arena, &query->found) = message;
        else
            wants_more = (query->turn.len ? take_if_of_turn : take_recent)(call, &message);
    }
    if (wants_more && answer->cursor) {
        read_page(call, answer->cursor);
        return;
    }
    put_in_order(call);
    call_end(call, NULL, error);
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
