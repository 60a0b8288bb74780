/* What each agent has done and spent, for its budget, for status and for metrics. Only the day's
 * tokens outlast a restart. */
#ifndef OCL_GATEWAY_LEDGER_H
#define OCL_GATEWAY_LEDGER_H

#include "engine/gateway/gateway.h"
#include "engine/ipc/protocol.h"

struct tally {
    struct str agent;
    uint64_t turns[OUTCOME_COUNT];
    struct usage usage;
    uint64_t turn_ms; /* from arrival to result, summed */
    uint64_t workers_lost;
    struct str last_error;
    int64_t day;
    uint64_t tokens_today;
    bool unsaved;
};

struct ledger;

struct ledger *ledger_open(struct gateway *gateway);
/* Accepts NULL. */
void ledger_close(struct ledger *ledger);

/* It lasts as long as the ledger. Its day is today, in UTC. */
struct tally *ledger_tally(struct ledger *ledger, struct str agent);

void ledger_count_turn(struct ledger *ledger, struct str agent, const struct job_result *result,
                       int64_t took_ms);

#endif
