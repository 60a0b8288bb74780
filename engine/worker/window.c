#include "engine/worker/window.h"

#include "engine/providers/encode.h"
#include "stdlib/base/unicode.h"

enum {
    MESSAGE_OVERHEAD_BYTES = 40,
    PICTURE_TOKENS = 1600,
    /* A page costs about as much as a picture, and takes some tens of kilobytes. */
    PDF_BYTES_PER_PAGE = 64 * 1024,
    SHORTEST_RESULT_BYTES = 200,
};

#define CUT_NOTE "\n[cut to fit the context]"

size_t window_bytes(const struct endpoint *endpoint)
{
    const struct model *model = &endpoint->model;
    return (model->context_window - size_min(model->max_tokens, model->context_window / 2)) *
           BYTES_PER_TOKEN;
}

size_t window_media_bytes(const struct part *part)
{
    size_t pages = part->kind == PART_FILE ? 1 + part->base64.len / PDF_BYTES_PER_PAGE : 1;
    return pages * PICTURE_TOKENS * BYTES_PER_TOKEN;
}

/* The turn's size if no tool result before this message were longer than cap. */
static size_t turn_bytes(const struct turn_view *turn, const struct model *model, size_t before,
                         size_t cap)
{
    size_t total = 0;
    for (size_t i = 0; i < turn->count; i++) {
        const struct message *message = &turn->messages[i];
        size_t most = message->role == ROLE_TOOL && i < before ? cap : SIZE_MAX;
        total += message->stamp.len + message->note.len;
        VEC_EACH (part, &message->parts) {
            total += MESSAGE_OVERHEAD_BYTES;
            if (encode_shows(model, part))
                total += turn->current ? window_media_bytes(part) : 0;
            else if (part->kind != PART_REASONING || turn->current)
                total += size_min(part->text.len, most) + part->replay.len;
        }
    }
    return total;
}

static void shorten_result(struct message *result, size_t cap, struct arena *arena)
{
    const struct parts whole = result->parts;
    result->parts = (struct parts){0};
    message_add_parts(arena, result, &whole);
    PARTS_EACH (part, result, PART_TEXT) {
        if (part->text.len > cap)
            part->text = ARENA_CONCAT(arena, utf8_first_bytes(part->text, cap - strlen(CUT_NOTE)),
                                      STR(CUT_NOTE));
    }
}

/* Cuts the longest results before this message, as far as it takes or as is still of use. */
static void shorten_results(struct turn_view *turn, const struct model *model, size_t before,
                            size_t max_bytes, struct arena *arena)
{
    if (turn_bytes(turn, model, 0, 0) <= max_bytes)
        return;
    size_t cap = size_max(max_bytes, SHORTEST_RESULT_BYTES);
    while (cap > SHORTEST_RESULT_BYTES && turn_bytes(turn, model, before, cap) > max_bytes)
        cap = size_max(cap / 4 * 3, SHORTEST_RESULT_BYTES);
    struct message *copy = ARENA_ARRAY(arena, struct message, turn->count);
    for (size_t i = 0; i < turn->count; i++) {
        copy[i] = turn->messages[i];
        if (copy[i].role == ROLE_TOOL && i < before)
            shorten_result(&copy[i], cap, arena);
    }
    turn->messages = copy;
}

void window_shorten(struct turn_view *turn, const struct model *model, size_t max_bytes,
                    struct arena *arena)
{
    size_t unseen = turn->count;
    while (unseen > 0 && turn->messages[unseen - 1].role == ROLE_TOOL)
        unseen--;
    shorten_results(turn, model, unseen, max_bytes, arena);
    shorten_results(turn, model, turn->count, max_bytes, arena);
}

size_t window_turn_bytes(const struct model_request *request)
{
    return turn_bytes(&request->turn, request->model, 0, 0);
}

static size_t fixed_bytes(const struct model_request *request)
{
    size_t fixed = request->system.len;
    VEC_EACH (tool, &request->tools)
        fixed += MESSAGE_OVERHEAD_BYTES + tool->description.len + tool->parameters.len;
    return fixed;
}

size_t window_room(const struct model_request *request, size_t max_bytes)
{
    return max_bytes - size_min(fixed_bytes(request), max_bytes);
}

size_t window_fit(struct model_request *request, struct history *history, size_t max_bytes,
                  struct arena *arena)
{
    size_t room = window_room(request, max_bytes);
    window_shorten(&request->turn, request->model, room - size_min(history->weight, room / 3),
                   arena);
    size_t used = fixed_bytes(request) + window_turn_bytes(request);
    history_trim(history, max_bytes - size_min(used, max_bytes));
    request->history = buf_str(&history->encoded);
    return used + history->weight;
}
