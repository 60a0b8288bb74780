/* A conversation of two steps with one model, on one of its keys. The doctor is the client whose
 * tool the model calls, so the worker stores the first answer and sends its reasoning back. */
#include "engine/cli/doctor/trial.h"

#include "engine/gateway/dispatch/worker_plan.h"
#include "engine/providers/endpoint.h"
#include "engine/wire/link.h"
#include "stdlib/base/unicode.h"

#define TOOL "look_up"
#define QUESTION "Call " TOOL " once for \"door\", and then say in one word: what is its colour?"
#define COLOUR "vermilion"
#define GREETING "Say hello in one word."

enum {
    SMALL_CAP = 2048,    /* besides a budget for thinking */
    PROMPT_TOKENS = 800, /* at the most, with what providers add to explain tools */
    USUAL_INPUT = 350,
    USUAL_OUTPUT = 100,
    TRIES_A_STEP = 2, /* an answer that is of no use is asked for again */
    QUOTED_CHARS = 120,
};

struct model_trial {
    struct trial trial;
    struct model model; /* with one key at most, and the small cap */
    bool is_capped;     /* a turn would have more room */
    bool needs_tools;   /* some agent offers it one */
    struct strs secrets;
    uint32_t timeout_ms;
    unsigned steps;
};

static bool offers_tools(const struct strs *tools, const struct model *model)
{
    VEC_EACH (tool, tools) {
        if (!strs_contain(&model->withheld_tools, *tool))
            return true;
    }
    return false;
}

static void add_step(struct bill *bill, const struct model *model, uint64_t sent_back)
{
    bill->expected.calls++;
    cost_add(&bill->expected, &model->prices,
             (struct usage){.input = USUAL_INPUT, .output = USUAL_OUTPUT});
    bill->most.calls += TRIES_A_STEP;
    cost_add(&bill->most, &model->prices,
             (struct usage){.input = TRIES_A_STEP * (PROMPT_TOKENS + sent_back),
                            .output = TRIES_A_STEP * (uint64_t)model->max_tokens});
}

static struct model_trial *add_trial(struct live *live, const struct manifest *manifest,
                                     const struct model *model, struct str subject)
{
    struct model_trial *trial = ARENA_NEW(live->arena, struct model_trial);
    trial->trial = (struct trial){.kind = &model_trials, .subject = subject};
    trial->timeout_ms = manifest->turn_timeout_ms;
    record_clone(&model_record, model, live->arena, &trial->model);
    VEC_EACH (name, &manifest->secrets)
        strs_push(live->arena, &trial->secrets, arena_copy(live->arena, *name));
    trial_add(live, &trial->trial, &model_record, model);
    add_step(&live->bill, model, 0);
    return trial;
}

/* key is NULL for a server that needs none. */
static void plan_with_key(struct live *live, const struct manifest *manifest,
                          const struct endpoint *endpoint, const struct endpoint_key *key)
{
    struct model model = endpoint->model;
    /* It has only just been read, so no newer one is asked for. */
    struct model_key only = {.secret = key ? key->source->secret : STR("")};
    model.keys.items = &only;
    model.keys.count = key != NULL;
    model.withheld_tools = (struct strs){0};
    model.max_tokens = (uint32_t)size_min(model.max_tokens, SMALL_CAP + model.thinking_budget);

    struct trial *found = trial_find(live, &model_trials, &model_record, &model);
    struct model_trial *trial = found ? CONTAINER_OF(found, struct model_trial, trial) : NULL;
    if (!trial) {
        struct str name = arena_copy(live->arena, endpoint->name);
        trial = add_trial(live, manifest, &model,
                          key ? ARENA_CONCAT(live->arena, name, STR(" with "), only.secret) : name);
        if (!model.prices.input && !model.prices.output)
            bill_add_unpriced(&live->bill, live->arena, name);
    }
    trial->is_capped |= model.max_tokens < endpoint_cap(endpoint);
    if (!trial->needs_tools && (offers_tools(&manifest->tools, &endpoint->model) ||
                                offers_tools(&manifest->main_tools, &endpoint->model))) {
        trial->needs_tools = true;
        add_step(&live->bill, &model, model.max_tokens);
    }
}

static void plan(struct live *live, const struct manifest *manifest)
{
    AUTO(arena_release) struct arena arena = {0};
    struct worker_secrets secrets =
        worker_plan_secrets(live->examination->deployment->vault, &manifest->secrets, &arena);
    VEC_EACH (model, &manifest->models) {
        struct endpoint endpoint = endpoint_make(&arena, model, &secrets);
        if (endpoint.unusable.len)
            continue;
        if (!endpoint.keys.count)
            plan_with_key(live, manifest, &endpoint, NULL);
        VEC_EACH (key, &endpoint.keys)
            plan_with_key(live, manifest, &endpoint, key);
    }
}

static void ask(struct model_trial *trial, struct messages steps)
{
    struct tool_spec tool = {
        STR(TOOL), STR("Gives the colour of a thing."),
        STR("{\"type\":\"object\",\"properties\":{\"thing\":{\"type\":\"string\"}},"
            "\"required\":[\"thing\"]}")};
    trial->steps++;
    struct turn_request request = {
        .job = trial->steps,
        .session = STR("doctor"),
        .turn = arena_printf(trial->trial.live->arena, "step-%u", trial->steps),
        .text = trial->needs_tools ? STR(QUESTION) : STR(GREETING),
        .audience = AUDIENCE_CLIENT,
        .steps = steps,
        .client_tools = {&tool, trial->needs_tools, 1},
        .trusted = true,
    };
    LINK_SEND(trial->trial.worker, turn_request, &request);
}

static void start(struct trial *base)
{
    struct model_trial *trial = CONTAINER_OF(base, struct model_trial, trial);
    struct manifest manifest = {
        .models = {&trial->model, 1, 1},
        .turn_timeout_ms = trial->timeout_ms,
        .secrets = trial->secrets,
    };
    if (trial_workers_admit(base, manifest))
        ask(trial, (struct messages){0});
}

static void answer_calls(struct model_trial *trial, const struct parts *calls)
{
    AUTO(arena_release) struct arena arena = {0};
    struct messages steps = {0};
    *VEC_PUSH(&arena, &steps) = (struct message){.role = ROLE_ASSISTANT, .parts = *calls};
    VEC_EACH (call, calls) {
        struct message result = message_of_text(&arena, ROLE_TOOL, STR(COLOUR));
        result.call_id = call->id;
        *VEC_PUSH(&arena, &steps) = result;
    }
    ask(trial, steps);
}

static void end_with_failure(struct model_trial *trial, const struct job_result *result)
{
    struct str cause = result->text;
    AUTO(arena_release) struct arena arena = {0};
    str_consume(&cause,
                ARENA_CONCAT(&arena, trial->model.provider, STR("/"), trial->model.id, STR(": ")));
    trial_end(&trial->trial, VERDICT_PROBLEM, "%s%.*s%s",
              trial->steps > 1 ? "it called the tool, but then: " : "", STR_ARG(cause),
              result->prospect == PROSPECT_NONE ? "" : " (this may pass; a turn would try again)");
}

static bool has_passed(const struct model_trial *trial, const struct job_result *result)
{
    AUTO(arena_release) struct arena arena = {0};
    if (result->outcome != OUTCOME_OK && result->outcome != OUTCOME_CUT)
        return false;
    return !trial->needs_tools ||
           (trial->steps > 1 && str_contains(unicode_fold(&arena, result->text), STR(COLOUR)));
}

static void on_result(struct trial *base, const struct job_result *result)
{
    struct model_trial *trial = CONTAINER_OF(base, struct model_trial, trial);
    cost_add(&base->live->bill.spent, &trial->model.prices, result->usage);
    bool ran_out = (result->outcome == OUTCOME_EMPTY || result->outcome == OUTCOME_CUT) &&
                   result->usage.output >= trial->model.max_tokens;
    if (result->outcome == OUTCOME_CALLS && trial->steps == 1)
        answer_calls(trial, &result->calls);
    else if (has_passed(trial, result))
        trial_end(base, VERDICT_OK, "%s",
                  trial->needs_tools ? "it called a tool and used the result"
                                     : "it answered; no agent gives it tools");
    else if (ran_out && trial->is_capped)
        trial_end(base, VERDICT_WARNING,
                  "it answers, but used up this trial's %u tokens; a turn gives it more",
                  trial->model.max_tokens);
    else if (!outcome_is_reply(result->outcome))
        end_with_failure(trial, result);
    else if (result->outcome == OUTCOME_CALLS)
        trial_end(base, VERDICT_PROBLEM, "it called the tool again, and did not use the result");
    else
        trial_end(base, VERDICT_PROBLEM, "it did not %s, and said \"%.*s\"",
                  trial->steps == 1 ? "call the tool" : "use the tool's result",
                  STR_ARG(utf8_first_chars(result->text, QUOTED_CHARS)));
}

const struct trial_kind model_trials = {
    .check = "models", .plan_for_agent = plan, .start = start, .on_result = on_result};
