/* What each agent has done and spent, for its budget, for status and for metrics. Only the day's
 * tokens outlast a restart, and only they are shared by the nodes of a cluster. */
#ifndef OCL_GATEWAY_DISPATCH_LEDGER_H
#define OCL_GATEWAY_DISPATCH_LEDGER_H

#include "engine/gateway/runtime/runtime.h"
#include "engine/wire/protocol.h"

struct tally {
    struct str agent;
    uint64_t turns[OUTCOME_COUNT];
    struct usage usage;
    uint64_t turn_ms; /* from arrival to result, summed */
    uint64_t delays;  /* tries after which a turn waited for its models or its store */
    uint64_t workers_lost;
    struct str last_error;
    int64_t day;
    uint64_t tokens_today;
    uint64_t unsaved; /* of those */
    uint64_t saving;
    struct table_handle saved;
    struct spending left; /* the day that it was on before, to which a corrected clock returns */
};

struct ledger;

struct ledger *ledger_open(struct runtime *runtime);
/* Accepts NULL. */
void ledger_close(struct ledger *ledger);

/* It lasts as long as the ledger. Its day is today, in UTC. */
struct tally *ledger_tally(struct ledger *ledger, struct str agent);

/* Today's tokens. It fails while those from before this start cannot be read. */
MUST_USE bool ledger_spent(struct ledger *ledger, struct str agent, uint64_t *tokens,
                           struct error *error);

void ledger_count_try(struct ledger *ledger, struct str agent, const struct job_result *result);
/* Once for a turn, however many tries it took. */
void ledger_count_turn(struct ledger *ledger, struct str agent, enum outcome outcome,
                       int64_t took_ms);

/* Days since the epoch, in UTC. */
int64_t ledger_day(void);

/* Takes up what the whole cluster has spent. */
void ledger_learn(struct ledger *ledger, struct str agent, uint64_t tokens_today);
/* Does that for every agent, from the table. A runtime_sync() that follows comes after it. */
void ledger_refresh(struct ledger *ledger);

#endif
