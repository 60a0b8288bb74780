/* What `cron list` shows. Any node of a cluster can tell. */
#ifndef OCL_GATEWAY_CRON_LISTING_H
#define OCL_GATEWAY_CRON_LISTING_H

#include "engine/gateway/cron/timetable.h"

struct outbox;

/* error is NULL on success. */
typedef void cron_listed(void *context, const struct error *error);

/* Writes one flat object for each job, as items of a JSON array, and calls back from the loop. */
void cron_list(struct runtime *runtime, struct outbox *outbox, const struct timetable *timetable,
               struct buf *json, cron_listed *done, void *context);

#endif
