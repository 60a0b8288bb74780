/* session.sendPolicy: the conversations in which no agent may speak. */
#ifndef OCL_ARTIFACT_SEND_POLICY_H
#define OCL_ARTIFACT_SEND_POLICY_H

#include "stdlib/base/record.h"

/* All that it sets must match. Its texts are folded. */
struct send_rule {
    bool deny;
    struct str channel;
    struct str kind;       /* of peer */
    struct str key_prefix; /* of the session key, with or without "agent:<id>:" */
    struct str raw_key_prefix;
};

struct send_policy {
    bool deny_by_default;
    VEC(struct send_rule) rules; /* one that denies wins */
};

extern const struct record send_policy_record;

/* channel must be folded; kind is "direct", "group" or "channel". */
bool send_policy_allows(const struct send_policy *policy, struct str channel, struct str kind,
                        struct str session_key);

#endif
