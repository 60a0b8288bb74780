#include "engine/worker/history.h"

#include "engine/worker/window.h"
#include "stdlib/base/map.h"

#include <stdlib.h>
#include <sys/queue.h>

struct history {
    struct str session;
    const struct endpoint *endpoint;
    struct buf encoded;    /* each turn is followed by a comma */
    struct buf turn_sizes; /* a size_t for each turn in it, oldest first */
    TAILQ_ENTRY(history) by_use;
};

struct history_cache {
    struct map by_session;
    TAILQ_HEAD(, history) by_use;
    size_t bytes;
    size_t max_bytes;
};

void history_add_turn(struct history *history, const struct message *messages, size_t count)
{
    size_t start = history->encoded.len;
    const struct model *model = history->endpoint->model;
    AUTO(arena_release) struct arena arena = {0};
    struct turn_view turn = {messages, count, .current = false};
    /* Otherwise one turn with long results would push out all others, and then itself. */
    window_shorten(&turn, window_bytes(model) / 4, &arena);
    history->endpoint->provider->put_turn(&history->encoded, model, &turn);
    buf_add_char(&history->encoded, ',');
    size_t size = history->encoded.len - start;
    buf_add(&history->turn_sizes, (struct str){(const char *)&size, sizeof size});
}

void history_close_calls(struct arena *arena, struct messages *turn)
{
    size_t asking = turn->count;
    while (asking > 0 && turn->items[asking - 1].role == ROLE_TOOL)
        asking--;
    if (asking == 0)
        return;
    const struct message asker = turn->items[asking - 1];
    for (size_t answered = turn->count - asking; answered < asker.calls.count; answered++) {
        *VEC_PUSH(arena, turn) = (struct message){
            .role = ROLE_TOOL,
            .turn = asker.turn,
            .call_id = asker.calls.items[answered].id,
            .is_error = true,
            .text = STR("The call was interrupted. It may or may not have taken effect."),
        };
    }
}

static void add_stored_turn(struct history *history, const struct message *messages, size_t count)
{
    if (message_is_reply(&messages[count - 1])) {
        history_add_turn(history, messages, count);
        return;
    }
    AUTO(arena_release) struct arena arena = {0};
    struct messages closed = {0};
    for (size_t i = 0; i < count; i++)
        *VEC_PUSH(&arena, &closed) = messages[i];
    history_close_calls(&arena, &closed);
    *VEC_PUSH(&arena, &closed) =
        (struct message){.role = ROLE_ASSISTANT, .text = STR("[This turn ended without a reply.]")};
    history_add_turn(history, closed.items, closed.count);
}

struct history *history_build(struct str session, const struct endpoint *endpoint,
                              const struct messages *stored, struct str current_turn)
{
    struct history *history = NEW(struct history);
    history->session = str_clone(session);
    history->endpoint = endpoint;
    for (size_t start = 0, end = 1; start < stored->count; start = end++) {
        const struct message *first = &stored->items[start];
        /* Passes over a reset, and over the tail of a turn whose start was not loaded. */
        if (first->role != ROLE_USER)
            continue;
        while (end < stored->count && str_eq(stored->items[end].turn, first->turn))
            end++;
        if (!str_eq(first->turn, current_turn))
            add_stored_turn(history, first, end - start);
    }
    return history;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    str_free(&history->session);
    buf_release(&history->encoded);
    buf_release(&history->turn_sizes);
    free(history);
}

const struct endpoint *history_endpoint(const struct history *history)
{
    return history->endpoint;
}

struct str history_encoded(const struct history *history)
{
    return buf_str(&history->encoded);
}

void history_trim(struct history *history, size_t max_bytes)
{
    if (history->encoded.len <= max_bytes)
        return;
    size_t dropped = 0;
    size_t sizes_dropped = 0;
    while (history->encoded.len - dropped > max_bytes / 4 * 3) {
        size_t size = 0;
        memcpy(&size, history->turn_sizes.data + sizes_dropped, sizeof size);
        /* The last turn is worth more than the margin. */
        if (dropped + size == history->encoded.len && size <= max_bytes)
            break;
        dropped += size;
        sizes_dropped += sizeof size;
    }
    buf_drop(&history->encoded, dropped);
    buf_drop(&history->turn_sizes, sizes_dropped);
}

struct history_cache *history_cache_new(struct arena *arena, size_t max_bytes)
{
    struct history_cache *cache = ARENA_NEW(arena, struct history_cache);
    TAILQ_INIT(&cache->by_use);
    cache->max_bytes = max_bytes;
    return cache;
}

static size_t footprint(const struct history *history)
{
    return sizeof *history + history->session.len + history->encoded.capacity +
           history->turn_sizes.capacity;
}

struct history *history_cache_take(struct history_cache *cache, struct str session)
{
    struct history *history = map_get(&cache->by_session, session);
    if (history) {
        map_remove(&cache->by_session, session);
        TAILQ_REMOVE(&cache->by_use, history, by_use);
        cache->bytes -= footprint(history);
    }
    return history;
}

void history_cache_put(struct history_cache *cache, struct history *history)
{
    map_put(&cache->by_session, history->session, history);
    TAILQ_INSERT_TAIL(&cache->by_use, history, by_use);
    cache->bytes += footprint(history);
    while (cache->bytes > cache->max_bytes)
        history_free(history_cache_take(cache, TAILQ_FIRST(&cache->by_use)->session));
}
