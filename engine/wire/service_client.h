/* Calls from a turn to the gateway's services (engine/gateway/services/service.h). */
#ifndef OCL_WIRE_SERVICE_CLIENT_H
#define OCL_WIRE_SERVICE_CLIENT_H

#include "engine/wire/link.h"

struct service_client;
struct service_ticket;

/* The reply is valid during the call, after which the ticket is gone. */
typedef void service_replied(void *context, const struct service_reply *reply);

struct service_client *service_client_new(struct arena *arena, struct link *gateway);

struct service_ticket *service_client_call(struct service_client *client, uint64_t job,
                                           const char *service, const struct record *record,
                                           const void *request, service_replied *replied,
                                           void *context);
/* The reply will be dropped; the gateway still does the work. */
void service_client_cancel(struct service_client *client, struct service_ticket *ticket);

void service_client_deliver(struct service_client *client, const struct service_reply *reply);

#endif
