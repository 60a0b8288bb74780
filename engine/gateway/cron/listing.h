/* What `cron list` shows. Any node of a cluster can tell. */
#ifndef OCL_GATEWAY_CRON_LISTING_H
#define OCL_GATEWAY_CRON_LISTING_H

#include "engine/gateway/cron/timetable.h"

struct outbox;

/* Unless there is an error, jobs is a JSON array with one flat object for each. */
typedef void cron_listed(void *context, struct str jobs, const struct error *error);

/* Changes nothing. A single node calls back before this returns. */
void cron_list(struct runtime *runtime, struct outbox *outbox, const struct timetable *timetable,
               cron_listed *done, void *context);

#endif
