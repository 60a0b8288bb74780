/* When a conversation starts afresh without being asked to. */
#ifndef OCL_ARTIFACT_RESET_H
#define OCL_ARTIFACT_RESET_H

#include "stdlib/base/record.h"

enum chat_type { CHAT_DIRECT, CHAT_GROUP, CHAT_THREAD, CHAT_TYPE_COUNT };

extern const char *const chat_type_names[];

struct reset_rule {
    struct str channel; /* if set, the rule is for every type of chat on it */
    enum chat_type type;
    bool daily;
    uint32_t at_hour;      /* in the host's time zone */
    uint32_t idle_minutes; /* 0 for no limit */
};

/* The first that fits a chat applies. */
struct reset_rules {
    VEC_FIELDS(struct reset_rule);
};

extern const struct record reset_rule_record;

/* A conversation whose last message is older than the result is over; 0 if none ever is. Times are
 * milliseconds since 1970. */
uint64_t reset_cutoff_ms(const struct reset_rules *rules, struct str channel, enum chat_type type,
                         int64_t now_ms);

#endif
