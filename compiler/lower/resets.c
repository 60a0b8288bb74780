/* session.reset and its overrides. One for a channel stands alone; one for a type of chat takes
 * what it leaves out from session.reset. */
#include "compiler/lower/lower.h"

static struct reset_rule lower_rule(const struct ast *own, const struct ast *base)
{
    struct str inherited = ast_str(ast_get(base, "mode"));
    struct str mode = str_or(ast_str(ast_get(own, "mode")),
                             own && str_is(inherited, "none") ? STR("") : inherited);
    if (str_is(mode, "none"))
        return (struct reset_rule){0};
    struct ast *hour = ast_or(ast_get(own, "atHour"), ast_get(base, "atHour"));
    struct ast *idle = ast_or(ast_get(own, "idleMinutes"), ast_get(base, "idleMinutes"));
    return (struct reset_rule){
        .daily = !str_is(mode, "idle"),
        .at_hour = hour ? lower_u32(hour, 1, 0) : DEFAULT_RESET_HOUR,
        .idle_minutes = lower_u32(idle, 1, 0),
    };
}

void lower_resets(struct lowering *lowering)
{
    struct reset_rules *rules = &lowering->program->settings.resets;
    const struct ast *session = ast_get(lowering->root, "session");
    AST_EACH (own, ast_get(session, "resetByChannel")) {
        struct reset_rule rule = lower_rule(own, NULL);
        rule.channel = unicode_fold(lowering->arena, ast_key(own));
        if (rule.channel.len)
            *VEC_PUSH(lowering->arena, rules) = rule;
    }
    const struct ast *base = ast_get(session, "reset");
    for (enum chat_type type = 0; type < CHAT_TYPE_COUNT; type++) {
        const struct ast *own = ast_get(ast_get(session, "resetByType"), chat_type_names[type]);
        struct reset_rule rule = lower_rule(own, base);
        rule.type = type;
        if (own || base)
            *VEC_PUSH(lowering->arena, rules) = rule;
    }
}
