#include "engine/worker/window.h"

#include "stdlib/base/unicode.h"

enum { MESSAGE_OVERHEAD_BYTES = 40, IMAGE_TOKENS = 1600, SHORTEST_RESULT_BYTES = 200 };

#define CUT_NOTE "\n[cut to fit the context]"

uint32_t window_answer_tokens(const struct model *model)
{
    return (uint32_t)size_min(model->max_tokens, model->context_window / 2);
}

size_t window_bytes(const struct model *model)
{
    return (size_t)(model->context_window - window_answer_tokens(model)) * BYTES_PER_TOKEN;
}

/* The turn's size if no tool result before this message were longer than cap. */
static size_t turn_bytes(const struct turn_view *turn, size_t before, size_t cap)
{
    size_t total = 0;
    for (size_t i = 0; i < turn->count; i++) {
        const struct message *message = &turn->messages[i];
        total += message->role == ROLE_TOOL && i < before ? size_min(message->text.len, cap)
                                                          : message->text.len + message->replay.len;
        total += MESSAGE_OVERHEAD_BYTES;
        if (turn->current)
            total += (size_t)message->images.count * IMAGE_TOKENS * BYTES_PER_TOKEN;
        VEC_EACH (call, &message->calls)
            total += MESSAGE_OVERHEAD_BYTES + call->arguments.len;
    }
    return total;
}

/* Cuts the longest results before this message, as far as it takes or as is still of use. */
static void shorten_results(struct turn_view *turn, size_t before, size_t max_bytes,
                            struct arena *arena)
{
    if (turn_bytes(turn, 0, 0) <= max_bytes)
        return;
    size_t cap = size_max(max_bytes, SHORTEST_RESULT_BYTES);
    while (cap > SHORTEST_RESULT_BYTES && turn_bytes(turn, before, cap) > max_bytes)
        cap = size_max(cap / 4 * 3, SHORTEST_RESULT_BYTES);
    struct message *copy = ARENA_ARRAY(arena, struct message, turn->count);
    for (size_t i = 0; i < turn->count; i++) {
        copy[i] = turn->messages[i];
        if (copy[i].role == ROLE_TOOL && i < before && copy[i].text.len > cap)
            copy[i].text =
                arena_printf(arena, "%.*s" CUT_NOTE,
                             STR_ARG(utf8_first_bytes(copy[i].text, cap - strlen(CUT_NOTE))));
    }
    turn->messages = copy;
}

void window_shorten(struct turn_view *turn, size_t max_bytes, struct arena *arena)
{
    size_t unseen = turn->count;
    while (unseen > 0 && turn->messages[unseen - 1].role == ROLE_TOOL)
        unseen--;
    shorten_results(turn, unseen, max_bytes, arena);
    shorten_results(turn, turn->count, max_bytes, arena);
}

size_t window_turn_bytes(const struct turn_view *turn)
{
    return turn_bytes(turn, 0, 0);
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
    size_t kept_for_history = size_min(history_encoded(history).len, room / 3);
    window_shorten(&request->turn, room - kept_for_history, arena);
    size_t used = fixed_bytes(request) + window_turn_bytes(&request->turn);
    history_trim(history, max_bytes - size_min(used, max_bytes));
    request->history = history_encoded(history);
    request->max_tokens = window_answer_tokens(request->model);
    return used + request->history.len;
}
