/* Fetches a message's attachments into its turn. A picture is added as a picture and a text file as
 * text; anything else, anything too large and anything that cannot be fetched gets a short notice.
 */
#ifndef OCL_GATEWAY_INTAKE_DOWNLOAD_H
#define OCL_GATEWAY_INTAKE_DOWNLOAD_H

#include "engine/gateway/runtime/runtime.h"
#include "engine/wire/delivery.h"
#include "engine/wire/inbound.h"
#include "engine/wire/protocol.h"

struct download;

/* All is borrowed until done is called, from the loop. */
struct download_order {
    const struct accounts *accounts;
    const struct destination *origin;
    const struct attachments *files;
    struct turn_request *turn;
    struct arena *arena; /* of the turn */
    void (*done)(void *context);
    void *context;
};

struct download *download_start(const struct download_order *order);
/* Accepts NULL. */
void download_cancel(struct download *download);

#endif
