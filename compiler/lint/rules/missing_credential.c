/* Things that are switched on, without the secret that they need and that no variable supplies. */
#include "compiler/lint/lint.h"
#include "stdlib/artifact/ids.h"

static bool is_set(const struct ast *node)
{
    return ast_is(node, AST_OBJECT) || unicode_trim(ast_str(node)).len;
}

static bool has_token(const struct ast *block, const struct channel_token *token)
{
    return is_set(ast_get(block, token->key)) ||
           (token->file_key && is_set(ast_get(block, token->file_key)));
}

static void check_bot(struct lint *lint, const struct bot *bot)
{
    const struct account *account = &bot->account;
    const struct channel_token *token = account->profile->tokens;
    bool inherits = !lint->for_engine && has_token(account->shared, token);
    if (!str_is(account->id, DEFAULT_ACCOUNT) && !has_token(account->own, token) && !inherits &&
        !account_setting(account, "userToken"))
        lint_report(lint, bot->node,
                    "the account %s has no %s, and %s serves only the default account",
                    lint_quote_key(lint, bot->node), token->key, token->variable);

    struct ast *webhook = account_setting(account, "webhookUrl");
    struct ast *mode = account_setting(account, "mode");
    if (lint->for_engine)
        return;
    if (is_set(webhook) && !is_set(account_setting(account, "webhookSecret")))
        lint_report(lint, webhook, "a webhook needs a webhookSecret");
    if (str_is(ast_str(mode), "http") && !is_set(account_setting(account, "signingSecret")))
        lint_report(lint, mode, "the mode \"http\" needs a signingSecret");
}

void lint_missing_credential(struct lint *lint)
{
    VEC_EACH (channel, &lint->topology->channels) {
        VEC_EACH (bot, &(*channel)->bots) {
            if (bot->enabled && (*channel)->profile->api_root)
                check_bot(lint, bot);
        }
    }
    struct ast *hooks = ast_at(lint->root, "hooks.enabled");
    if (!lint->for_engine && ast_bool(hooks, false) && !is_set(ast_at(lint->root, "hooks.token")))
        lint_report(lint, hooks, "hooks need hooks.token");
}
