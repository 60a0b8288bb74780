#include "compiler/lower/model/draft.h"

struct ast *draft_setting(const struct draft *draft, const char *key)
{
    return ast_or(ast_get(draft->choice.entry, key), ast_get(draft->choice.provider, key));
}

bool draft_compat(const struct draft *draft, const char *key, bool otherwise)
{
    return ast_bool(ast_get(draft->compat, key), otherwise);
}

const char *draft_name(const struct draft *draft)
{
    const struct ast *node = draft->choice.node;
    return node ? diag_quote(draft->lowering->diags, node) : "the default model";
}

void draft_leave_out(struct draft *draft, struct ast *node, const char *reason)
{
    struct lowering *lowering = draft->lowering;
    if (lowering->for_engine)
        lower_note(lowering, "unsent-parameter", node, "%s is left out, since %s %s",
                   diag_quote_str(lowering->diags, ast_key(node)), draft_name(draft), reason);
}

static void add_headers(struct draft *draft)
{
    const struct model_choice *choice = &draft->choice;
    struct named_secrets *headers = &draft->model.headers;
    lower_named_secrets(draft->lowering, ast_get(choice->provider, "headers"), headers);
    lower_named_secrets(draft->lowering, ast_at(choice->provider, "request.headers"), headers);
    lower_named_secrets(draft->lowering, ast_get(choice->entry, "headers"), headers);
}

struct model draft_model(struct lowering *lowering, const struct model_choice *choice)
{
    struct draft draft = {
        .lowering = lowering,
        .choice = *choice,
        .compat = ast_get(choice->entry, "compat"),
        .model = {.provider = choice->provider_name, .id = choice->id},
    };
    struct model *model = &draft.model;
    model->timeout_ms = lower_u32(ast_get(choice->provider, "timeoutSeconds"), 1000,
                                  lowering->program->settings.limits.provider_timeout_ms);
    draft_find_server(&draft);
    draft.facts = catalogue_find(lowering->arena, draft.server->host, choice->id);
    draft_gather_params(&draft);
    if (draft_needs_sign_in(&draft) || !draft_route(&draft)) {
        model->api = MODEL_API_UNSUPPORTED;
        draft_capacity(&draft);
        return *model;
    }

    draft_keys(&draft);
    add_headers(&draft);
    draft_adopt_extra_body(&draft);
    draft_capacity(&draft);
    draft_quirks(&draft);
    draft_thinking(&draft);
    draft_params(&draft);
    model->params = members_json(lowering->arena, &draft.body);
    model->options = members_json(lowering->arena, &draft.options);
    model->thinking = members_json(lowering->arena, &draft.thinking);
    return *model;
}
