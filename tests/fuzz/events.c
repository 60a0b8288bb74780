/* A provider's stream gives the same events however it is cut into pieces. Whatever answer they add
 * up to can be stored, and sent back to any provider as JSON. */
#include "tests/fuzz/fuzz.h"

#include "engine/net/sse.h"
#include "engine/providers/failure.h"
#include "engine/providers/provider.h"
#include "engine/providers/seam.h"
#include "engine/sessions/message_line.h"
#include "stdlib/base/json_reader.h"

#define MODEL(its_api)                                                                             \
    {                                                                                              \
        .provider = STR_INIT("p"), .id = STR_INIT("m"), .api = MODEL_API_##its_api                 \
    }
static const struct model models[] = {MODEL(CHAT), MODEL(RESPONSES), MODEL(MESSAGES), MODEL(GEMINI),
                                      MODEL(OLLAMA)};

struct events {
    struct arena *arena;
    struct strs data;
};

static bool keep(void *context, struct str data)
{
    struct events *events = context;
    strs_push(events->arena, &events->data, arena_copy(events->arena, data));
    return true;
}

static struct strs read_events(struct str input, struct arena *arena)
{
    struct events at_once = {.arena = arena};
    struct events in_pieces = {.arena = arena};
    AUTO(sse_release) struct sse_reader first = {0};
    AUTO(sse_release) struct sse_reader second = {0};
    REQUIRE(sse_feed(&first, input, keep, &at_once));
    while (input.len)
        REQUIRE(sse_feed(&second, fuzz_take_piece(&input), keep, &in_pieces));
    REQUIRE(at_once.data.count == in_pieces.data.count);
    for (size_t i = 0; i < at_once.data.count; i++)
        REQUIRE(str_eq(at_once.data.items[i], in_pieces.data.items[i]));
    return at_once.data;
}

static void send_back(struct message message, struct arena *arena)
{
    struct error error;
    AUTO(buf_release) struct buf line = {0};
    message_put_line(&line, &message);
    REQUIRE(message_read_line(&message, buf_str(&line), arena, &error));
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        AUTO(buf_release) struct buf request = {0};
        struct turn_view turn = {&message, 1, .current = true};
        provider_for(&models[i])->put_turn(&request, &models[i], &turn);
        fuzz_require_json(ARENA_CONCAT(arena, STR("["), buf_str(&request), STR("]")));
    }
}

static void read_answer(const struct model *model, const struct strs *events, struct arena *arena)
{
    AUTO(answer_release) struct answer answer = {0};
    AUTO(seam_release) struct seam seam = {0};
    VEC_EACH (data, events) {
        struct error error;
        AUTO(json_release) struct json_object *event = json_parse(seam_mend(&seam, *data), &error);
        if (event)
            provider_for(model)->read_event(&answer, event);
    }
    if (provider_for(model)->complete)
        provider_for(model)->complete(&answer);
    answer_complete(&answer);
    if (answer.error)
        REQUIRE(failure_from_event(arena, answer.error,
                                   &(struct failed_request){&(struct strs){0}, 32000, 0})
                    .kind);
    struct message message = answer_to_message(&answer, arena);
    message.model = arena_printf(arena, "%s/%s", model->provider.ptr, model->id.ptr);
    message.format = str_from(model_api_names[model->api]);
    send_back(message, arena);
}

void fuzz_one(struct str input)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs events = read_events(input, &arena);
    for (size_t i = 0; i < COUNT_OF(models); i++)
        read_answer(&models[i], &events, &arena);
}
