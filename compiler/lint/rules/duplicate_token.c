/* Two accounts that are one bot, and a token for hooks that opens the gateway too. */
#include "compiler/lint/lint.h"
#include "stdlib/artifact/ids.h"

/* The same for every way to name one variable. */
static struct str identity_of(struct lint *lint, const struct ast *token)
{
    struct str text = unicode_trim(ast_written(token));
    if (str_is(ast_str(ast_get(token, "source")), "env"))
        return arena_printf(&lint->arena, "${%s}", ast_str(ast_get(token, "id")).ptr);
    if (ast_is(token, AST_OBJECT))
        return arena_printf(&lint->arena, "%s %s", ast_str(ast_get(token, "provider")).ptr,
                            ast_str(ast_get(token, "id")).ptr);
    if (!str_starts_with(text, STR("${")) && str_consume(&text, STR("$")))
        return arena_printf(&lint->arena, "${%.*s}", STR_ARG(text));
    return text;
}

static struct ast *token_in(const struct ast *block, const struct channel_token *token)
{
    struct ast *file = token->file_key ? ast_get(block, token->file_key) : NULL;
    return ast_or(file, ast_get(block, token->key));
}

static void check_channel(struct lint *lint, const struct topology_channel *channel)
{
    AUTO(map_release) struct map owners = {0};
    const struct channel_token *kind = channel->profile->tokens;
    const struct bot *usual = topology_bot(channel, STR(DEFAULT_ACCOUNT));
    struct ast *shared = token_in(channel->node, kind);
    if (shared && usual && usual->enabled && usual->account.own &&
        !token_in(usual->account.own, kind))
        map_put(&owners, identity_of(lint, shared), shared);
    VEC_EACH (bot, &channel->bots) {
        struct ast *token = token_in(bot->node, kind);
        struct str identity = identity_of(lint, token);
        const struct ast *rival = map_get(&owners, identity);
        if (!bot->enabled || !identity.len)
            continue;
        if (!rival) {
            map_put(&owners, identity, token);
            continue;
        }
        struct diag *diag =
            lint_report(lint, token, "two accounts of %s have this token, and so are one bot",
                        lint_quote_key(lint, channel->node));
        lint_also(lint, diag, rival, "the other has it here");
    }
}

static void check_hooks(struct lint *lint)
{
    const struct ast *token = ast_at(lint->root, "hooks.token");
    struct str identity = identity_of(lint, token);
    LINT_EACH (rival, lint, "gateway.auth.token|password") {
        if (identity.len && str_eq(identity, identity_of(lint, rival)))
            lint_also(
                lint,
                lint_report(lint, token,
                            "whoever may call a hook can also operate the gateway with this token"),
                rival, "the gateway has it here");
    }
}

void lint_duplicate_token(struct lint *lint)
{
    check_hooks(lint);
    VEC_EACH (channel, &lint->topology->channels) {
        if ((*channel)->node && (*channel)->profile->tokens[0].key)
            check_channel(lint, *channel);
    }
}
