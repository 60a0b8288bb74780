/* Asks for the level of reasoning that a model offers, in the words of its server. */
#include "compiler/lower/model/draft.h"
#include "stdlib/base/json_writer.h"

#define BINDING_BETA "thinking-binding-controls-2026-08-01"
#define WISH_KEYS "thinkingDefault|" THINKING_PARAMS

enum { SMALLEST_BUDGET = 1024, ROOM_TO_ANSWER = 1024 };

static const char *const level_names[] = {"off",  "minimal", "low", "medium",
                                          "high", "xhigh",   "max", NULL};
static const uint32_t budgets[LEVEL_COUNT] = {0, SMALLEST_BUDGET, 2048, 8192, 16384, 24576, 24576};

/* The values of compat.thinkingFormat, in the order of enum thinking_format. */
static const char *const format_names[] = {"openai", "openrouter",         "deepseek", "together",
                                           "qwen",   "qwen-chat-template", "zai",      NULL};

/* The server's word for each level, which is empty if the model does not offer it. */
struct offer {
    struct str words[LEVEL_COUNT];
};

struct request {
    struct ast *node;
    enum thinking_level level;
    struct str word;
    bool is_adaptive; /* the model is to think, and to choose how much */
};

static void put(struct draft *draft, struct members *members, const char *key, struct str json)
{
    members_set(draft->lowering->arena, members, str_from(key), json);
}

/* The word as a JSON string, or as the one member of an object if a key is given. */
static struct str encode(struct draft *draft, const char *key, struct str word)
{
    AUTO(buf_release) struct buf json = {0};
    if (key)
        json_open_object(&json, NULL);
    json_put_str(&json, key, word);
    if (key)
        json_close_object(&json);
    return arena_copy(draft->lowering->arena, buf_str(&json));
}

static enum thinking_format chat_format(const struct draft *draft)
{
    enum thinking_format usual =
        draft_has(draft, TRAIT_EFFORT_ALONE) ? THINKING_OPENAI : draft->server->thinking;
    return lower_enum(ast_get(draft->compat, "thinkingFormat"), format_names, usual);
}

/* Whether the server has no switch for reasoning, but only levels. */
static bool has_only_effort(const struct draft *draft)
{
    return draft->model.api == MODEL_API_RESPONSES ||
           (draft->model.api == MODEL_API_CHAT && chat_format(draft) == THINKING_OPENAI);
}

static bool takes_effort(const struct draft *draft)
{
    bool is_usual = draft->facts.source == SOURCE_OWN_HOST || has_only_effort(draft) ||
                    chat_format(draft) == THINKING_DEEPSEEK;
    return draft_compat(draft, "supportsReasoningEffort",
                        ast_get(draft->compat, "supportedReasoningEfforts") ||
                            (is_usual && !draft_has(draft, TRAIT_NO_EFFORT)));
}

/* LEVEL_COUNT for a word that is no level. */
static enum thinking_level level_named(struct str word)
{
    int level = record_enum_value(level_names, word);
    return level >= 0              ? (enum thinking_level)level
           : str_is(word, "none")  ? LEVEL_OFF
           : str_is(word, "ultra") ? LEVEL_MAX
                                   : LEVEL_COUNT;
}

/* A parameter is meant for its model, and so is trusted where the catalogue is silent, or cannot
 * know what Ollama has under a name. thinkingDefault is for any model. */
static unsigned levels_of(const struct draft *draft, const struct ast *wish)
{
    const struct model_facts *facts = &draft->facts;
    const struct ast *reasoning = ast_get(draft->choice.entry, "reasoning");
    bool is_param = !str_is(ast_key(wish), "thinkingDefault");
    bool is_ollama = draft->model.api == MODEL_API_OLLAMA;
    if (!ast_bool(reasoning, true) && !(is_ollama && is_param))
        return is_ollama ? LEVEL_BIT(LEVEL_OFF) : 0;
    if (facts->levels)
        return facts->levels | (is_ollama && is_param ? LEVEL_BIT(LEVEL_OFF) : 0);
    if (is_param && (reasoning || !facts->source || is_ollama))
        return LEVEL_BIT(LEVEL_COUNT) - 1;
    unsigned off = has_only_effort(draft) ? 0 : LEVEL_BIT(LEVEL_OFF);
    return reasoning ? MIDDLE_LEVELS | off : is_ollama ? off : 0;
}

static void apply_map(struct draft *draft, struct offer *offer, const struct ast *map)
{
    AST_EACH (member, map) {
        enum thinking_level level = level_named(ast_key(member));
        if (level < LEVEL_COUNT)
            offer->words[level] = lower_text(draft->lowering, member);
    }
}

static struct offer offer_of(struct draft *draft, const struct ast *wish)
{
    struct offer offer = {0};
    unsigned levels = levels_of(draft, wish);
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        if (levels & LEVEL_BIT(level))
            offer.words[level] = level == LEVEL_OFF ? STR("none") : str_from(level_names[level]);
    }
    if (!ast_bool(ast_get(draft->choice.entry, "reasoning"), true))
        return offer;

    const struct ast *listed = ast_get(draft->compat, "supportedReasoningEfforts");
    if (ast_count(listed)) /* of efforts: a switch is still there to turn it off */
        offer = (struct offer){{has_only_effort(draft) ? STR("") : offer.words[LEVEL_OFF]}};
    AST_EACH (word, listed) {
        enum thinking_level level = level_named(lower_folded(draft->lowering, word));
        if (level < LEVEL_COUNT)
            offer.words[level] = ast_str(word);
    }
    apply_map(draft, &offer, ast_get(draft->compat, "reasoningEffortMap"));
    apply_map(draft, &offer, ast_get(draft->choice.entry, "thinkingLevelMap"));
    return offer;
}

/* The higher of two that are as near, and off only if that was asked for. LEVEL_COUNT if none. */
static enum thinking_level nearest(const struct offer *offer, unsigned wanted)
{
    for (unsigned distance = 0; distance < LEVEL_COUNT; distance++) {
        if (wanted + distance < LEVEL_COUNT && offer->words[wanted + distance].len)
            return wanted + distance;
        if (wanted > distance && offer->words[wanted - distance].len)
            return wanted - distance;
    }
    return LEVEL_COUNT;
}

/* False, after a note if one is due, if there is nothing to ask of this model. */
static bool read_wish(struct draft *draft, struct request *request)
{
    struct ast *node = request->node;
    struct str word = ast_is(node, AST_BOOL) ? str_from(ast_bool(node, false) ? "on" : "off")
                                             : lower_folded(draft->lowering, node);
    request->is_adaptive = str_is(word, "adaptive") || str_is(word, "on");
    enum thinking_level wanted = request->is_adaptive ? LEVEL_MEDIUM : level_named(word);
    bool is_own_word = wanted == LEVEL_COUNT;
    if (is_own_word && !(word.len && has_only_effort(draft))) {
        draft_leave_out(draft, node, "has no such level of thinking");
        return false;
    }

    struct offer offer = offer_of(draft, node);
    request->level = nearest(&offer, is_own_word ? LEVEL_MEDIUM : wanted);
    if (request->level == LEVEL_COUNT || (has_only_effort(draft) && !takes_effort(draft))) {
        bool reasons = request->level < LEVEL_COUNT || draft_has(draft, TRAIT_NO_EFFORT);
        if (wanted != LEVEL_OFF)
            draft_leave_out(draft, node,
                            reasons ? "takes no level of thinking"
                                    : "is not known to reason; its entry can say reasoning: true");
        return false;
    }
    request->word = is_own_word ? ast_str(node) : offer.words[request->level];
    return true;
}

static void ask_chat(struct draft *draft, const struct request *request)
{
    struct members *out = &draft->thinking;
    bool is_on = request->level != LEVEL_OFF;
    switch (chat_format(draft)) {
    case THINKING_OPENAI:
        put(draft, out, "reasoning_effort", encode(draft, NULL, request->word));
        return;
    case THINKING_OPENROUTER:
        put(draft, out, "reasoning", encode(draft, "effort", request->word));
        return;
    case THINKING_DEEPSEEK:
    case THINKING_ZAI:
        put(draft, out, "thinking",
            encode(draft, "type", str_from(is_on ? "enabled" : "disabled")));
        break;
    case THINKING_TOGETHER:
        put(draft, out, "reasoning",
            is_on ? STR("{\"enabled\":true}") : STR("{\"enabled\":false}"));
        break;
    case THINKING_QWEN:
        put(draft, out, "enable_thinking", is_on ? STR("true") : STR("false"));
        break;
    case THINKING_QWEN_TEMPLATE:
        put(draft, out, "chat_template_kwargs",
            is_on ? STR("{\"enable_thinking\":true}") : STR("{\"enable_thinking\":false}"));
        break;
    }
    if (is_on && takes_effort(draft))
        put(draft, out, "reasoning_effort", encode(draft, NULL, request->word));
}

/* The level's budget, within the cap. 0, after a note, if that leaves too little. */
static uint32_t budget_for(struct draft *draft, const struct request *request)
{
    uint32_t cap = draft->model.max_tokens;
    if (cap >= SMALLEST_BUDGET + ROOM_TO_ANSWER)
        return (uint32_t)size_min(budgets[request->level], cap - ROOM_TO_ANSWER);
    draft_leave_out(draft, request->node, "has too low a maxTokens to think in");
    draft->thinks = THINKS_AS_IT_LIKES;
    return 0;
}

/* Only Anthropic's own server is known to drop the blocks that no longer fit their history. */
static bool may_drop_blocks(const struct draft *draft)
{
    return draft->model.api == MODEL_API_MESSAGES && draft_has(draft, TRAIT_BINDS_THINKING) &&
           draft->is_official && draft->server->host == HOST_ANTHROPIC;
}

static void ask_adaptive(struct draft *draft)
{
    struct str json = STR("{\"type\":\"adaptive\"}");
    if (may_drop_blocks(draft)) {
        draft->model.quirks.betas = STR(BINDING_BETA);
        json = STR("{\"type\":\"adaptive\","
                   "\"block_binding\":{\"prefix_mismatch_behavior\":\"drop_block\"}}");
    }
    put(draft, &draft->thinking, "thinking", json);
}

static void ask_messages(struct draft *draft, const struct request *request)
{
    struct model *model = &draft->model;
    if (request->level == LEVEL_OFF) {
        put(draft, &draft->thinking, "thinking", STR("{\"type\":\"disabled\"}"));
    } else if (draft_has(draft, TRAIT_ADAPTIVE)) {
        ask_adaptive(draft);
        if (!request->is_adaptive && draft_compat(draft, "supportsReasoningEffort", true))
            put(draft, &draft->thinking, "output_config", encode(draft, "effort", request->word));
    } else {
        model->thinking_budget = budget_for(draft, request);
        if (model->thinking_budget)
            put(draft, &draft->thinking, "thinking",
                arena_printf(draft->lowering->arena, "{\"type\":\"enabled\",\"budget_tokens\":%u}",
                             model->thinking_budget));
    }
}

static void ask_gemini(struct draft *draft, const struct request *request)
{
    static const char *const levels[LEVEL_COUNT] = {NULL,   "MINIMAL", "LOW", "MEDIUM",
                                                    "HIGH", "XHIGH",   "HIGH"};
    struct str json = STR("{\"thinkingBudget\":0}");
    if (request->level != LEVEL_OFF && !draft_has(draft, TRAIT_THINKING_BUDGET)) {
        bool is_mapped = !str_is(request->word, level_names[request->level]);
        json = encode(draft, "thinkingLevel",
                      is_mapped ? request->word : str_from(levels[request->level]));
    } else if (request->is_adaptive) {
        json = STR("{\"thinkingBudget\":-1}");
    } else if (request->level != LEVEL_OFF) {
        uint32_t budget = budget_for(draft, request);
        if (!budget)
            return;
        json = arena_printf(draft->lowering->arena, "{\"thinkingBudget\":%u}", budget);
    }
    put(draft, &draft->options, "thinkingConfig", json);
}

/* Of Ollama's models, those that cannot stop thinking have levels, and the others a switch. */
static void ask_ollama(struct draft *draft, const struct request *request)
{
    bool has_levels =
        draft_has(draft, TRAIT_ALWAYS_THINKS) || ast_get(draft->choice.entry, "thinkingLevelMap");
    put(draft, &draft->thinking, "think",
        request->level == LEVEL_OFF ? STR("false")
        : has_levels                ? encode(draft, NULL, request->word)
                                    : STR("true"));
}

/* An object is in the server's own words already. */
static void pass_on(struct draft *draft, struct ast *node)
{
    enum model_api api = draft->model.api;
    if (!str_is(ast_key(node), "thinking") ||
        (api != MODEL_API_CHAT && api != MODEL_API_MESSAGES)) {
        draft_leave_out(draft, node, "takes only the name of a level here");
        return;
    }
    draft_copy(draft, &draft->thinking, ast_key(node), node);
    draft->thinks = str_is(ast_str(ast_get(node, "type")), "disabled") ? THINKS_NOT : THINKS;
    if (api == MODEL_API_MESSAGES)
        draft->model.thinking_budget = lower_u32(ast_get(node, "budget_tokens"), 1, 0);
}

static void ask(struct draft *draft, const struct request *request)
{
    draft->thinks = request->level == LEVEL_OFF ? THINKS_NOT : THINKS;
    switch (draft->model.api) {
    case MODEL_API_CHAT:
        ask_chat(draft, request);
        break;
    case MODEL_API_RESPONSES:
        put(draft, &draft->thinking, "reasoning", encode(draft, "effort", request->word));
        break;
    case MODEL_API_MESSAGES:
        ask_messages(draft, request);
        break;
    case MODEL_API_GEMINI:
        ask_gemini(draft, request);
        break;
    case MODEL_API_OLLAMA:
        ask_ollama(draft, request);
        break;
    case MODEL_API_UNSUPPORTED:
        break;
    }
}

bool draft_sets_thinking(const struct draft *draft)
{
    return draft_param(draft, WISH_KEYS) || ast_get(draft->extra_body, "reasoning_effort");
}

void draft_thinking(struct draft *draft)
{
    struct request request = {.node = draft_param(draft, WISH_KEYS)};
    if (ast_is(request.node, AST_OBJECT))
        pass_on(draft, request.node);
    else if (request.node && read_wish(draft, &request))
        ask(draft, &request);
    else if (may_drop_blocks(draft) && !(draft->facts.levels & LEVEL_BIT(LEVEL_OFF)))
        ask_adaptive(draft); /* as it would think anyway */
}
