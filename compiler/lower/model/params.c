/* A model's params, spelt for its API, less those that it would refuse. */
#include "compiler/lower/model/draft.h"

#include <math.h>

/* What the engine writes into every request, by API. The cap and num_ctx are among the params. */
static const char *const engine_members[MODEL_API_UNSUPPORTED] = {
    [MODEL_API_CHAT] = "model|stream|messages|tools|tool_choice",
    [MODEL_API_RESPONSES] = "model|stream|instructions|input|tools|tool_choice",
    [MODEL_API_MESSAGES] = "model|stream|system|messages|tools|tool_choice",
    [MODEL_API_GEMINI] = "systemInstruction|contents|tools|toolConfig",
    [MODEL_API_OLLAMA] = "model|stream|messages|tools|truncate|shift",
};

static bool key_is(const struct ast *member, const char *keys)
{
    return paths_lists(str_from(keys), ast_key(member));
}

static void add_param(struct draft *draft, struct ast *member)
{
    if (member)
        *VEC_PUSH(draft->lowering->arena, &draft->params) = member;
}

static void add_params(struct draft *draft, struct ast *params)
{
    if (!ast_is(params, AST_OBJECT))
        return;
    AST_EACH (member, params) {
        if (key_is(member, EXTRA_BODY_PARAMS) && ast_is(member, AST_OBJECT))
            draft->extra_body = member;
        else
            add_param(draft, member);
    }
}

void draft_gather_params(struct draft *draft)
{
    const struct model_choice *choice = &draft->choice;
    const struct ast *shared = draft->lowering->shared;
    add_param(draft, ast_get(shared, "thinkingDefault"));
    add_params(draft, ast_get(choice->provider, "params"));
    add_params(draft, ast_get(choice->entry, "params"));
    add_params(draft, ast_get(shared, "params"));
    add_params(draft, ast_get(choice->shared_options, "params"));
    add_params(draft, ast_get(choice->own.options, "params"));
    add_param(draft, choice->own.thinking);
    add_params(draft, choice->own.params);
}

struct ast *draft_param(const struct draft *draft, const char *keys)
{
    for (uint32_t i = draft->params.count; i > 0; i--) {
        if (key_is(draft->params.items[i - 1], keys))
            return draft->params.items[i - 1];
    }
    return NULL;
}

/* MODEL_PARAM_COUNT if it is none of model_params. */
static unsigned param_number(const struct ast *member)
{
    unsigned number = 0;
    while (number < MODEL_PARAM_COUNT && !str_is(ast_key(member), model_params[number].name) &&
           !str_is(ast_key(member), model_params[number].spelt_also))
        number++;
    return number;
}

/* Whether a member is the object in which the API wants its options. */
static bool holds_options(const struct draft *draft, const struct ast *member)
{
    enum model_api api = draft->model.api;
    return ast_is(member, AST_OBJECT) &&
           ((api == MODEL_API_GEMINI && key_is(member, "generationConfig|generation_config")) ||
            (api == MODEL_API_OLLAMA && key_is(member, "options")));
}

static bool is_adopted(const struct draft *draft, const struct ast *member)
{
    enum model_api api = draft->model.api;
    if (key_is(member, CAP_PARAMS) || (api == MODEL_API_OLLAMA && key_is(member, "num_ctx")))
        return true;
    if (api == MODEL_API_MESSAGES)
        return key_is(member, "thinking") && ast_is(member, AST_OBJECT);
    return api != MODEL_API_CHAT &&
           (param_number(member) < MODEL_PARAM_COUNT || key_is(member, "reasoning_effort"));
}

static void adopt_from(struct draft *draft, struct ast *object)
{
    AST_EACH (member, object) {
        if (holds_options(draft, member))
            adopt_from(draft, member);
        else if (is_adopted(draft, member))
            add_param(draft, member);
    }
}

void draft_adopt_extra_body(struct draft *draft)
{
    for (uint32_t i = 0, count = draft->params.count; i < count; i++) {
        if (holds_options(draft, draft->params.items[i]))
            adopt_from(draft, draft->params.items[i]);
    }
    adopt_from(draft, draft->extra_body);
}

/* Empty, after a report, if it would put a secret into the artifact. */
static struct str json_of(struct draft *draft, struct ast *value)
{
    if (lower_holds_secret(draft->lowering, value)) {
        lower_unsupported(draft->lowering, value,
                          "the engine sends no secret in a request's body, and leaves this out; "
                          "use apiKey or headers");
        return STR("");
    }
    AUTO(buf_release) struct buf json = {0};
    ast_put_json(&json, value);
    return arena_copy(draft->lowering->arena, buf_str(&json));
}

void draft_copy(struct draft *draft, struct members *members, struct str key, struct ast *value)
{
    struct str json = json_of(draft, value);
    if (json.len)
        members_set(draft->lowering->arena, members, key, json);
}

/* Why the model would refuse one of model_params that its API has, or NULL. */
static const char *refusal_of(const struct draft *draft, unsigned number)
{
    if (number == PARAM_SEED)
        return NULL;
    bool is_fixed = draft_has(draft, TRAIT_FIXED_SAMPLING);
    if (number == PARAM_STOP)
        return is_fixed && draft_has(draft, TRAIT_GPT) ? "refuses it" : NULL;
    if (draft_has(draft, TRAIT_GPT) && draft->thinks == THINKS_NOT)
        is_fixed = false;
    if (number == PARAM_TEMPERATURE)
        is_fixed = !draft_compat(draft, "supportsTemperature", !is_fixed);
    if (is_fixed)
        return "refuses it";
    bool is_claude = draft_has(draft, TRAIT_CLAUDE);
    if (draft->model.thinking_budget || (is_claude && draft->thinks == THINKS))
        return "refuses it while it thinks";
    if (is_claude && number == PARAM_TOP_P && draft_param(draft, "temperature"))
        return "refuses it beside a temperature";
    return NULL;
}

static void put_common(struct draft *draft, unsigned number, struct ast *value)
{
    struct arena *arena = draft->lowering->arena;
    enum model_api api = draft->model.api;
    const char *name = model_params[number].sent_as[api];
    if (number == PARAM_SEED && api == MODEL_API_CHAT && draft->server->host == HOST_MISTRAL)
        name = "random_seed";
    const char *refusal = name ? refusal_of(draft, number) : "has no such parameter in its API";
    struct members *members =
        api == MODEL_API_GEMINI || api == MODEL_API_OLLAMA ? &draft->options : &draft->body;
    if (ast_is(value, AST_NULL)) { /* takes back what a weaker place has set */
        members_remove(members, str_from(name));
        return;
    }
    if (number != PARAM_STOP && !isfinite(ast_number(value, NAN)))
        refusal = "takes only a number for it";
    if (refusal) {
        draft_leave_out(draft, value, refusal);
        return;
    }
    struct str json = json_of(draft, value);
    if (!json.len)
        return;
    if (number == PARAM_STOP && ast_is(value, AST_STRING))
        json = ARENA_CONCAT(arena, STR("["), json, STR("]"));
    members_set(arena, members, str_from(name), json);
}

static void put_options(struct draft *draft, struct ast *object)
{
    AST_EACH (member, object) {
        if (!is_adopted(draft, member))
            draft_copy(draft, &draft->options, ast_key(member), member);
    }
}

static void put_ollamas(struct draft *draft, struct ast *member)
{
    if (draft->model.api != MODEL_API_OLLAMA)
        draft_leave_out(draft, member, "is not called with Ollama's API");
    else if (key_is(member, OLLAMA_PARAMS))
        draft_copy(draft, &draft->body, ast_key(member), member);
    else if (key_is(member, OLLAMA_OPTIONS))
        draft_copy(draft, &draft->options, ast_key(member), member);
}

static void put_param(struct draft *draft, struct ast *member)
{
    struct lowering *lowering = draft->lowering;
    unsigned number = param_number(member);
    if (number < MODEL_PARAM_COUNT)
        put_common(draft, number, member);
    else if (holds_options(draft, member))
        put_options(draft, member);
    else if (key_is(member, "num_ctx|" OLLAMA_PARAMS "|" OLLAMA_OPTIONS))
        put_ollamas(draft, member);
    else if (key_is(member, "truncate|shift"))
        draft_leave_out(draft, member, "gets that from the engine");
    else if (!key_is(member, "thinkingDefault|" THINKING_PARAMS "|" CAP_PARAMS))
        lower_unsupported(lowering, member,
                          "the engine does not know the parameter %s; to send it to the provider "
                          "as it is, put it under extra_body",
                          diag_quote_str(lowering->diags, ast_key(member)));
}

static bool is_written_by_engine(const struct draft *draft, const struct ast *member)
{
    const struct model *model = &draft->model;
    return key_is(member, engine_members[model->api]) ||
           (model->quirks.usage_in_stream && key_is(member, "stream_options")) ||
           (model->quirks.cache_key && key_is(member, "prompt_cache_key")) ||
           (model->api == MODEL_API_GEMINI && key_is(member, "generationConfig")) ||
           (model->api == MODEL_API_OLLAMA && key_is(member, "options"));
}

static void put_extra(struct draft *draft, struct ast *member)
{
    if (holds_options(draft, member)) {
        put_options(draft, member);
    } else if (is_written_by_engine(draft, member)) {
        draft_leave_out(draft, member, "gets that from the engine");
    } else if (!is_adopted(draft, member)) {
        members_remove(&draft->thinking, ast_key(member));
        draft_copy(draft, &draft->body, ast_key(member), member);
    }
}

void draft_params(struct draft *draft)
{
    VEC_EACH (member, &draft->params)
        put_param(draft, *member);
    AST_EACH (member, draft->extra_body)
        put_extra(draft, member);
}
