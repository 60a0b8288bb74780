/* What the lowering of cron jobs, heartbeats and their deliveries share. */
#ifndef OCL_LOWER_CRON_H
#define OCL_LOWER_CRON_H

#include "compiler/lower/lower.h"

#define HEARTBEAT_JOB "heartbeat"

/* lower_error() for a cron job. OpenClaw runs on with a faulty heartbeat, so that gets warnings. */
typedef struct diag *lower_reporter(struct lowering *lowering, const char *rule, struct ast *node,
                                    const char *format, ...) PRINTF_LIKE(4);

/* Where a config says that a result goes. */
struct recipient {
    struct str channel;  /* folded */
    struct ast *place;   /* what names the channel */
    struct ast *account; /* may be NULL */
    struct ast *to;
};

/* delivery.c */

/* Whether an id is one that the channel can send a direct message to as it stands. */
bool lower_is_direct_chat(struct str channel, struct str written);
/* Chooses the account, and has it started. False, after a report, if nothing could be sent. */
bool lower_delivery(struct lowering *lowering, const struct agent *agent,
                    const struct recipient *recipient, lower_reporter *report,
                    struct cron_target *delivery);

/* cron.c: the zone that a node names. Empty, for the host's, if it is NULL or after a report. */
struct str lower_zone(struct lowering *lowering, struct ast *node, lower_reporter *report);
/* The name in tzdata that was most likely meant, or nothing. Reads a file. */
struct str lower_closest_zone(struct lowering *lowering, struct str typed);

/* heartbeat.c */
void lower_heartbeats(struct lowering *lowering);

#endif
