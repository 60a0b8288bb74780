#include "engine/worker/history.h"

#include "engine/providers/encode.h"
#include "engine/worker/transcript.h"
#include "engine/worker/window.h"
#include "stdlib/base/map.h"

#include <stdlib.h>

/* One for each turn, oldest first. The turn's key follows it, with a NUL. */
struct mark {
    size_t bytes;
    size_t weight;
};

/* Where a turn starts. */
struct place {
    size_t encoded;
    size_t weight;
    size_t mark;
};

/* Otherwise one turn with long results would push out all others, and then itself. */
static struct turn_view shortened(const struct history *history, const struct message *messages,
                                  size_t count, struct arena *arena)
{
    struct turn_view turn = {messages, count, .current = false};
    window_shorten(&turn, &history->endpoint->model, window_bytes(history->endpoint) / 4, arena);
    return turn;
}

bool history_holds_whole(const struct history *history, const struct message *messages,
                         size_t count)
{
    AUTO(arena_release) struct arena arena = {0};
    return shortened(history, messages, count, &arena).messages == messages;
}

void history_add_turn(struct history *history, const struct message *messages, size_t count)
{
    size_t start = history->encoded.len;
    const struct model *model = &history->endpoint->model;
    AUTO(arena_release) struct arena arena = {0};
    struct turn_view turn = shortened(history, messages, count, &arena);
    history->endpoint->provider->put_turn(&history->encoded, model, &turn);
    buf_add_char(&history->encoded, ',');

    struct mark mark = {history->encoded.len - start, history->encoded.len - start};
    for (size_t i = 0; i < count; i++) {
        VEC_EACH (part, &messages[i].parts) {
            if (!encode_shows(model, part))
                continue;
            mark.weight =
                mark.weight - size_min(part->base64.len, mark.weight) + window_media_bytes(part);
            history->has_media = true;
        }
    }
    history->weight += mark.weight;
    buf_add(&history->marks, BYTES_OF(mark));
    buf_add(&history->marks, messages[0].turn);
    buf_add_char(&history->marks, '\0');
}

/* It is what was said, not what the operator wrote, so it gets no place in the system prompt. Its
 * turn has no key. */
static void add_summary(struct history *history, struct str summary)
{
    AUTO(arena_release) struct arena arena = {0};
    const struct message exchange[] = {
        message_of_text(
            &arena, ROLE_USER,
            ARENA_CONCAT(&arena, STR("[Summary of the conversation so far]\n"), summary)),
        message_of_text(&arena, ROLE_ASSISTANT, STR("Understood.")),
    };
    history_add_turn(history, exchange, COUNT_OF(exchange));
}

static struct str key_at(const struct history *history, struct place place)
{
    return place.mark < history->marks.len
               ? str_from(history->marks.data + place.mark + sizeof(struct mark))
               : STR("");
}

static struct place place_after(const struct history *history, struct place place)
{
    struct mark mark;
    memcpy(&mark, history->marks.data + place.mark, sizeof mark);
    return (struct place){place.encoded + mark.bytes, place.weight + mark.weight,
                          place.mark + sizeof mark + key_at(history, place).len + 1};
}

/* The ids of a history's calls. */
struct call_ids {
    struct map used;
    struct arena *arena;
};

/* Some servers number each answer's calls from 0, and others refuse an id that comes twice. */
static void make_ids_unique(struct call_ids *ids, struct messages *paired)
{
    VEC_EACH (message, paired) {
        struct message *result = message + 1;
        PARTS_EACH (call, message, PART_CALL) {
            if (map_get(&ids->used, call->id))
                call->id = result->call_id = arena_printf(ids->arena, "again_%zu", ids->used.count);
            map_put(&ids->used, call->id, ids);
            result++;
        }
    }
}

static void add_stored_turn(struct history *history, struct call_ids *ids,
                            const struct message *messages, size_t count)
{
    AUTO(arena_release) struct arena arena = {0};
    struct messages turn = transcript_paired(&arena, messages, count);
    make_ids_unique(ids, &turn);
    history->has_unanswered_results |= turn.items[turn.count - 1].role == ROLE_TOOL;
    if (!message_is_reply(&turn.items[turn.count - 1]))
        *VEC_PUSH(&arena, &turn) =
            message_of_text(&arena, ROLE_ASSISTANT, STR("[This turn ended without a reply.]"));
    history_add_turn(history, turn.items, turn.count);
}

struct history *history_build(struct str session, const struct endpoint *endpoint,
                              const struct messages *stored, struct str current_turn)
{
    AUTO(arena_release) struct arena arena = {0};
    struct call_ids ids = {.arena = &arena};
    struct history *history = NEW(struct history);
    history->session = str_clone(session);
    history->endpoint = endpoint;
    const struct messages rejoined = transcript_rejoined(&arena, stored);
    stored = &rejoined;
    for (size_t start = 0, end = 1; start < stored->count; start = end++) {
        const struct message *first = &stored->items[start];
        if (first->role == ROLE_SUMMARY)
            add_summary(history, message_text(first, &arena));
        /* Passes over a reset, and over the tail of a turn whose start was not loaded. */
        if (first->role != ROLE_USER)
            continue;
        while (end < stored->count && str_eq(stored->items[end].turn, first->turn))
            end++;
        if (!str_eq(first->turn, current_turn))
            add_stored_turn(history, &ids, first, end - start);
    }
    map_release(&ids.used);
    return history;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    prompt_hold(&history->prompt, NULL);
    prompt_hold(&history->prompt_told, NULL);
    str_free(&history->session);
    buf_release(&history->encoded);
    buf_release(&history->marks);
    free(history);
}

static void cut_out(struct buf *buf, size_t from, size_t to)
{
    memmove(buf->data + from, buf->data + to, buf->len - to);
    buf_truncate(buf, buf->len - (to - from));
}

void history_trim(struct history *history, size_t most)
{
    if (history->weight <= most)
        return;
    struct place start = {0};
    if (!key_at(history, start).len && place_after(history, start).weight <= most / 2)
        start = place_after(history, start);
    struct place kept = start;
    while (history->weight - kept.weight + start.weight > most / 4 * 3 &&
           kept.encoded < history->encoded.len) {
        struct place next = place_after(history, kept);
        /* The last turn is worth more than the margin. */
        if (next.encoded == history->encoded.len &&
            next.weight - kept.weight + start.weight <= most)
            break;
        kept = next;
    }
    cut_out(&history->encoded, start.encoded, kept.encoded);
    cut_out(&history->marks, start.mark, kept.mark);
    history->weight -= kept.weight - start.weight;
    history->is_trimmed = true;
}

struct history_part history_oldest(const struct history *history, size_t keep, size_t most,
                                   bool keep_last)
{
    struct place end = {0};
    bool has_turn = false;
    while (history->weight - end.weight > keep) {
        struct place next = place_after(history, end);
        if ((has_turn && next.weight > most) || (keep_last && next.encoded == history->encoded.len))
            break;
        has_turn = key_at(history, end).len;
        end = next;
    }
    return (struct history_part){str_first(buf_str(&history->encoded), has_turn ? end.encoded : 0),
                                 end.weight, key_at(history, end)};
}

void history_replace(struct history *history, const struct history_part *part, struct str summary)
{
    struct place kept = {0};
    while (kept.encoded < part->encoded.len)
        kept = place_after(history, kept);
    AUTO(buf_release) struct buf encoded = history->encoded;
    AUTO(buf_release) struct buf marks = history->marks;
    history->encoded = history->marks = (struct buf){0};
    history->weight -= kept.weight;
    add_summary(history, summary);
    buf_add(&history->encoded, str_skip(buf_str(&encoded), kept.encoded));
    buf_add(&history->marks, str_skip(buf_str(&marks), kept.mark));
}
