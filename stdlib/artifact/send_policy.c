#include "stdlib/artifact/send_policy.h"

#include "stdlib/base/unicode.h"

RECORD(send_rule, FIELD(send_rule, deny), FIELD(send_rule, channel), FIELD(send_rule, kind),
       FIELD(send_rule, key_prefix), FIELD(send_rule, raw_key_prefix));
RECORD(send_policy, FIELD(send_policy, deny_by_default), FIELD_LIST(send_policy, rules, send_rule));

bool send_policy_allows(const struct send_policy *policy, struct str channel, struct str kind,
                        struct str session_key)
{
    if (!policy->rules.count)
        return !policy->deny_by_default;
    AUTO(arena_release) struct arena arena = {0};
    struct str key = unicode_fold(&arena, session_key);
    struct str agent;
    struct str rest;
    str_cut(str_skip(key, strlen("agent:")), ':', &agent, &rest);
    bool allowed = !policy->deny_by_default;
    VEC_EACH (rule, &policy->rules) {
        if ((rule->channel.len && !str_eq(rule->channel, channel)) ||
            (rule->kind.len && !str_eq(rule->kind, kind)) ||
            !str_starts_with(key, rule->raw_key_prefix) ||
            (!str_starts_with(key, rule->key_prefix) && !str_starts_with(rest, rule->key_prefix)))
            continue;
        if (rule->deny)
            return false;
        allowed = true;
    }
    return allowed;
}
