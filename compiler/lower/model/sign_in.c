/* Models that OpenClaw opens with another product's sign-in, which the engine does not borrow. */
#include "compiler/lower/model/draft.h"

/* OpenClaw can hand a model's turns to its maker's own program, which has its own sign-in. */
static struct ast *runtime_of(const struct draft *draft)
{
    const struct model_choice *choice = &draft->choice;
    struct ast *runtime = ast_or(ast_get(choice->own.options, "agentRuntime"),
                                 ast_get(choice->shared_options, "agentRuntime"));
    struct ast *id = ast_get(ast_or(runtime, draft_setting(draft, "agentRuntime")), "id");
    return str_ends_with(ast_str(id), STR("-cli")) ? id : NULL;
}

/* What says that the provider has a sign-in and no key, or NULL. */
static struct ast *sign_in_of(const struct draft *draft)
{
    struct ast *auth = ast_get(draft->choice.provider, "auth");
    struct ast *found = paths_lists(STR("oauth|aws-sdk"), ast_str(auth)) ? auth : runtime_of(draft);
    struct nodes profiles = lower_profiles_of(draft->lowering, draft->choice.provider_name);
    VEC_EACH (profile, &profiles) {
        if (lower_profile_has_key(*profile))
            return NULL;
        found = ast_or(found, ast_get(*profile, "mode"));
    }
    return found;
}

static const struct subscription *subscription_of(const struct draft *draft, bool signs_in)
{
    const struct subscription *by_api = subscription_named(ast_str(draft_setting(draft, "api")));
    /* Under such a name, a config may describe a proxy of its own. */
    if (by_api || (draft_setting(draft, "baseUrl") && !signs_in))
        return by_api;
    return subscription_named(draft->choice.provider_name);
}

static const struct provider *alternative_to(const struct draft *draft,
                                             const struct subscription *subscription)
{
    if (subscription->alternative)
        return provider_named(str_from(subscription->alternative));
    return provider_of_host(draft_has(draft, TRAIT_CLAUDE)   ? HOST_ANTHROPIC
                            : draft_has(draft, TRAIT_GEMINI) ? HOST_GOOGLE
                            : draft_has(draft, TRAIT_GPT)    ? HOST_OPENAI
                                                             : HOST_OPENROUTER);
}

static void report(struct draft *draft, struct ast *node, const char *outcome, struct str advice)
{
    struct lowering *lowering = draft->lowering;
    if (lowering->for_engine)
        lower_warning(lowering, "subscription-model", node,
                      "the engine uses no sign-in but an API key, so it %s: %s", outcome,
                      advice.ptr);
}

static bool give_up(struct draft *draft, struct str advice)
{
    report(draft, draft->choice.node, "skips this model", advice);
    draft->model.unusable =
        ARENA_CONCAT(draft->lowering->arena,
                     STR("it needs a sign-in, and the engine takes only API keys: "), advice);
    return true;
}

bool draft_needs_sign_in(struct draft *draft)
{
    struct arena *arena = draft->lowering->arena;
    const struct ast *provider = draft->choice.provider;
    struct ast *sign_in = sign_in_of(draft);
    const struct subscription *subscription = subscription_of(draft, sign_in != NULL);
    if (subscription) {
        const struct provider *other = alternative_to(draft, subscription);
        const char *api = other == draft->account ? " without this api" : "";
        return give_up(draft, arena_printf(arena, "use the provider %s%s, and set %.*s",
                                           other->name, api, STR_ARG(provider_variable(other))));
    }

    /* A provider with no base cannot be reached anyway, and is reported for that. */
    bool is_described = draft->account != &custom_provider || draft_setting(draft, "baseUrl");
    if (!sign_in || !is_described || ast_get(provider, "apiKey") || ast_get(provider, "headers"))
        return false;
    struct str variable = provider_variable(draft->account);
    if (!variable.len)
        return give_up(draft, STR("give its provider an apiKey"));
    report(draft, sign_in, "needs one for this provider",
           ARENA_CONCAT(arena, STR("set "), variable));
    return false;
}
