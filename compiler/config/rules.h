/* The rules of rules.def, by symbol and as a table. */
#ifndef OCL_CONFIG_RULES_H
#define OCL_CONFIG_RULES_H

struct config_rule {
    const char *id;
    const char *summary;
};

enum {
#define CONFIG_RULE(symbol, id, summary) CONFIG_RULE_##symbol,
#include "compiler/config/rules.def"
#undef CONFIG_RULE
    CONFIG_RULE_COUNT
};

extern const struct config_rule config_rules[CONFIG_RULE_COUNT];

#define RULE_ID(symbol) (config_rules[CONFIG_RULE_##symbol].id)

#endif
