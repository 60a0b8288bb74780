/* What a model takes in and gives out, and at what price. Its entry overrules the catalogue. */
#include "compiler/lower/model/draft.h"

enum {
    /* Providers count the cap against a plan's limits and credit, whether or not it is used. */
    USUAL_CAP = 32000,
    /* For a model of which nothing is known, but that reasoning may share the cap. */
    REASONER_CAP = 8192,
    /* Ollama sets memory aside for the whole window. */
    OLLAMA_WINDOW = 32768,
};

static bool is_on_ollama(const struct draft *draft)
{
    return draft->server->host == HOST_OLLAMA;
}

static void report_guess(struct draft *draft)
{
    struct lowering *lowering = draft->lowering;
    const struct model *model = &draft->model;
    if (!lowering->for_engine || model->api == MODEL_API_UNSUPPORTED || is_on_ollama(draft) ||
        ast_has(draft->choice.node, AST_UNSET))
        return;
    struct diag *diag = lower_warning(
        lowering, "unknown-model", draft->choice.node,
        "nothing describes the model %s, so the engine assumes a window of %u tokens, answers of "
        "up to %u, and %s",
        draft_name(draft), model->context_window, model->max_tokens,
        model->takes_images ? "pictures" : "no pictures");
    if (diag)
        diag_hint(lowering->diags, diag,
                  "list it in its provider's models, with contextWindow, maxTokens and input");
}

static struct ast *written_window(const struct draft *draft)
{
    const struct ast *entry = draft->choice.entry;
    struct ast *num_ctx = draft_param(draft, "num_ctx");
    if (draft->model.api == MODEL_API_OLLAMA && lower_u32(num_ctx, 1, 0))
        return num_ctx;
    return ast_or(ast_get(entry, "contextTokens"), ast_get(entry, "contextWindow"));
}

static uint32_t window_of(const struct draft *draft)
{
    uint32_t known = draft->facts.context_window;
    if (is_on_ollama(draft))
        known = (uint32_t)size_min(known, OLLAMA_WINDOW);
    uint32_t window = lower_u32(written_window(draft), 1, known);
    struct ast *limit =
        ast_or(draft->choice.own.context_tokens, ast_get(draft->lowering->shared, "contextTokens"));
    return (uint32_t)size_min(window, lower_u32(limit, 1, window));
}

static uint32_t cap_of(const struct draft *draft)
{
    const struct model_facts *facts = &draft->facts;
    uint32_t usual = (uint32_t)size_min(facts->max_tokens, USUAL_CAP);
    if (!facts->source && ast_bool(ast_get(draft->choice.entry, "reasoning"), is_on_ollama(draft)))
        usual = REASONER_CAP;
    uint32_t listed = lower_u32(draft_setting(draft, "maxTokens"), 1, usual);
    size_t cap = lower_u32(draft_param(draft, CAP_PARAMS), 1, listed);
    /* One figure in params may be meant for several models, of which some would refuse it. */
    if (facts->source == SOURCE_OWN_HOST)
        cap = size_min(cap, size_max(facts->max_tokens, listed));
    /* The answer shares the window, and must leave room for the conversation. */
    return (uint32_t)size_min(cap, (draft->model.context_window + 1) / 2);
}

static bool takes_pdf(const struct draft *draft)
{
    enum model_host host = draft->server->host;
    switch (draft->model.api) {
    case MODEL_API_RESPONSES:
        return draft_has(draft, TRAIT_GPT);
    case MODEL_API_MESSAGES:
        return draft_has(draft, TRAIT_CLAUDE);
    case MODEL_API_GEMINI:
        return draft_has(draft, TRAIT_GEMINI);
    case MODEL_API_CHAT:
        /* Many a server that goes by the name "openai" takes none. */
        return ((host == HOST_OPENAI && draft->is_official) || host == HOST_OPENROUTER) &&
               draft_has(draft, TRAIT_GPT | TRAIT_CLAUDE | TRAIT_GEMINI);
    default:
        return false;
    }
}

static void set_input(struct draft *draft)
{
    struct model *model = &draft->model;
    const struct ast *input = ast_get(draft->choice.entry, "input");
    model->input_assumed = !input;
    model->takes_images = !input && draft_has(draft, TRAIT_IMAGES);
    AST_EACH (kind, input)
        model->takes_images |= str_is(ast_str(kind), "image");
    /* A PDF's pages reach a model as pictures. */
    model->takes_pdf = model->takes_images && takes_pdf(draft);
}

static void set_price(uint64_t *price, const struct ast *dollars)
{
    double millionths = ast_number(dollars, -1) * 1e6;
    if (millionths >= 0 && millionths < 0x1p53)
        *price = (uint64_t)(millionths + 0.5);
}

void draft_capacity(struct draft *draft)
{
    struct model *model = &draft->model;
    model->context_window = window_of(draft);
    model->max_tokens = cap_of(draft);
    set_input(draft);

    const struct ast *cost = ast_get(draft->choice.entry, "cost");
    model->prices = draft->facts.prices;
    set_price(&model->prices.input, ast_get(cost, "input"));
    set_price(&model->prices.output, ast_get(cost, "output"));
    set_price(&model->prices.cache_read, ast_get(cost, "cacheRead"));
    set_price(&model->prices.cache_write, ast_get(cost, "cacheWrite"));

    if (!draft->facts.source && !written_window(draft))
        report_guess(draft);
}
