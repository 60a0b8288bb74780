#include "compiler/config/rules.h"

const struct config_rule config_rules[CONFIG_RULE_COUNT] = {
#define CONFIG_RULE(symbol, id, summary) {id, summary},
#include "compiler/config/rules.def"
#undef CONFIG_RULE
};
