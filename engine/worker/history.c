#include "engine/worker/history.h"

#include "engine/core/clock.h"
#include "engine/worker/window.h"
#include "stdlib/base/map.h"

#include <stdlib.h>
#include <sys/queue.h>

/* Thousands of short conversations would otherwise fill the cache, though each is cheap to read. */
enum { MOST_HISTORIES = 256 };

struct history {
    struct str session;
    const struct endpoint *endpoint;
    struct buf encoded; /* each turn is followed by a comma */
    struct buf marks;   /* for each turn in it, oldest first: its size as a size_t, its key, NUL */
    bool trimmed;
    int64_t used_ms;
    TAILQ_ENTRY(history) by_use;
};

struct history_cache {
    struct map by_session;
    TAILQ_HEAD(, history) by_use;
    size_t bytes;
    const struct limits *limits;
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
    buf_add(&history->marks, (struct str){(const char *)&size, sizeof size});
    buf_add(&history->marks, messages[0].turn);
    buf_add_char(&history->marks, '\0');
}

/* It is what was said, not what the operator wrote, so it gets no place in the system prompt. Its
 * turn has no key. */
static void add_summary(struct history *history, struct str summary)
{
    AUTO(arena_release) struct arena arena = {0};
    const struct message exchange[] = {
        {.role = ROLE_USER,
         .text =
             arena_printf(&arena, "[Summary of the conversation so far]\n%.*s", STR_ARG(summary))},
        {.role = ROLE_ASSISTANT, .text = STR("Understood.")},
    };
    history_add_turn(history, exchange, COUNT_OF(exchange));
}

/* Where a turn starts, in both buffers. */
struct place {
    size_t encoded;
    size_t mark;
};

static struct str key_at(const struct history *history, struct place place)
{
    return place.mark < history->marks.len
               ? str_from(history->marks.data + place.mark + sizeof(size_t))
               : STR("");
}

static struct place place_after(const struct history *history, struct place place)
{
    size_t size = 0;
    memcpy(&size, history->marks.data + place.mark, sizeof size);
    return (struct place){place.encoded + size,
                          place.mark + sizeof size + key_at(history, place).len + 1};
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
        if (first->role == ROLE_SUMMARY)
            add_summary(history, first->text);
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
    buf_release(&history->marks);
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
    struct place kept = {0};
    while (history->encoded.len - kept.encoded > max_bytes / 4 * 3) {
        struct place next = place_after(history, kept);
        /* The last turn is worth more than the margin. */
        if (next.encoded == history->encoded.len && next.encoded - kept.encoded <= max_bytes)
            break;
        kept = next;
    }
    buf_drop(&history->encoded, kept.encoded);
    buf_drop(&history->marks, kept.mark);
    history->trimmed = true;
}

bool history_was_trimmed(const struct history *history)
{
    return history->trimmed;
}

struct history_part history_oldest(const struct history *history, size_t keep_bytes,
                                   size_t max_bytes, bool keep_last)
{
    struct place end = {0};
    bool has_turn = false;
    while (history->encoded.len - end.encoded > keep_bytes) {
        struct place next = place_after(history, end);
        if ((has_turn && next.encoded > max_bytes) ||
            (keep_last && next.encoded == history->encoded.len))
            break;
        has_turn = key_at(history, end).len;
        end = next;
    }
    return (struct history_part){str_first(history_encoded(history), has_turn ? end.encoded : 0),
                                 key_at(history, end)};
}

void history_replace(struct history *history, size_t part_bytes, struct str summary)
{
    struct place kept = {0};
    while (kept.encoded < part_bytes)
        kept = place_after(history, kept);
    AUTO(buf_release) struct buf encoded = history->encoded;
    AUTO(buf_release) struct buf marks = history->marks;
    history->encoded = history->marks = (struct buf){0};
    add_summary(history, summary);
    buf_add(&history->encoded, str_skip(buf_str(&encoded), kept.encoded));
    buf_add(&history->marks, str_skip(buf_str(&marks), kept.mark));
}

struct history_cache *history_cache_new(struct arena *arena, const struct limits *limits)
{
    struct history_cache *cache = ARENA_NEW(arena, struct history_cache);
    TAILQ_INIT(&cache->by_use);
    cache->limits = limits;
    return cache;
}

static size_t footprint(const struct history *history)
{
    return sizeof *history + history->session.len + history->encoded.capacity +
           history->marks.capacity;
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
    history->used_ms = clock_steady_ms();
    int64_t stale_ms = history->used_ms - cache->limits->worker_idle_ms;
    for (const struct history *oldest;
         (oldest = TAILQ_FIRST(&cache->by_use)) &&
         (cache->bytes > cache->limits->history_cache_bytes ||
          cache->by_session.count > MOST_HISTORIES || oldest->used_ms < stale_ms);)
        history_free(history_cache_take(cache, oldest->session));
}
