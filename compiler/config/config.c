#include "compiler/config/config.h"

#include "grammar/template.h"

#include <stdlib.h>

enum { LONGEST_NAME = 255 };

const struct config_rule config_rules[CONFIG_RULE_COUNT] = {
#define CONFIG_RULE(symbol, id, summary) {id, summary},
#include "compiler/config/rules.def"
#undef CONFIG_RULE
};

enum target target_named(struct str name)
{
    return str_is(name, "engine")     ? TARGET_ENGINE
           : str_is(name, "openclaw") ? TARGET_OPENCLAW
                                      : TARGET_UNSPECIFIED;
}

bool config_is_nested_agent(struct str key)
{
    return !str_is(key, "defaults") && !str_is(key, "entries") && !str_is(key, "list") &&
           !str_is(key, "ownership");
}

struct str config_variable(const struct config *config, struct str name)
{
    char terminated[LONGEST_NAME + 1] = {0};
    memcpy(terminated, str_ptr(name), name.len <= LONGEST_NAME ? name.len : 0);
    return str_or(str_from(getenv(terminated)), str_from(map_get(&config->variables, name)));
}

struct str config_unset_variable(const struct config *config, const struct ast *node)
{
    struct template_part part;
    for (struct str rest = ast_written(node); template_next(&rest, &part);) {
        if (part.is_variable && !config_variable(config, part.text).len)
            return part.text;
    }
    return STR("");
}

void config_release(struct config *config)
{
    map_release(&config->variables);
    patterns_release(&config->patterns);
    diags_release(&config->diags);
    ast_pool_release(&config->pool);
    sources_release(&config->sources);
    arena_release(&config->arena);
    *config = (struct config){0};
}
