#include "engine/worker/window.h"

#include "stdlib/base/unicode.h"

enum { MESSAGE_OVERHEAD_BYTES = 40, IMAGE_TOKENS = 1600, SHORTEST_RESULT_BYTES = 200 };

static uint32_t answer_tokens(const struct model *model)
{
    return (uint32_t)size_min(model->max_tokens, model->context_window / 2);
}

size_t window_bytes(const struct model *model)
{
    return (size_t)(model->context_window - answer_tokens(model)) * BYTES_PER_TOKEN;
}

/* The turn's size if no tool result were longer than result_cap. */
static size_t turn_bytes(const struct turn_view *turn, size_t result_cap)
{
    size_t total = 0;
    for (const struct message *message = turn->messages; message < turn->messages + turn->count;
         message++) {
        total += message->role == ROLE_TOOL ? size_min(message->text.len, result_cap)
                                            : message->text.len + message->replay.len;
        total +=
            MESSAGE_OVERHEAD_BYTES + (size_t)message->images.count * IMAGE_TOKENS * BYTES_PER_TOKEN;
        VEC_EACH (call, &message->calls)
            total += MESSAGE_OVERHEAD_BYTES + call->arguments.len;
    }
    return total;
}

static void shorten_results(struct turn_view *turn, size_t cap, struct arena *arena)
{
    struct message *copy = ARENA_ARRAY(arena, struct message, turn->count);
    for (size_t i = 0; i < turn->count; i++) {
        copy[i] = turn->messages[i];
        struct str kept = utf8_first_bytes(copy[i].text, cap);
        if (copy[i].role == ROLE_TOOL && kept.len < copy[i].text.len)
            copy[i].text = arena_printf(arena, "%.*s\n[cut to fit the context]", STR_ARG(kept));
    }
    turn->messages = copy;
}

size_t window_fit(struct model_request *request, struct history *history, size_t max_bytes,
                  struct arena *arena)
{
    size_t fixed = request->system.len;
    VEC_EACH (tool, &request->tools)
        fixed += MESSAGE_OVERHEAD_BYTES + tool->description.len + tool->parameters.len;

    size_t cap = SIZE_MAX;
    if (fixed + turn_bytes(&request->turn, cap) > max_bytes) {
        cap = size_max(max_bytes, SHORTEST_RESULT_BYTES);
        while (cap / 4 * 3 > SHORTEST_RESULT_BYTES &&
               fixed + turn_bytes(&request->turn, cap) > max_bytes)
            cap = cap / 4 * 3;
        shorten_results(&request->turn, cap, arena);
    }
    size_t used = fixed + turn_bytes(&request->turn, cap);
    history_trim(history, max_bytes - size_min(used, max_bytes));
    request->history = history_encoded(history);
    request->max_tokens = answer_tokens(request->model);
    return used + request->history.len;
}
