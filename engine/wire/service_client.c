#include "engine/wire/service_client.h"

#include "stdlib/base/map.h"

#include <stdlib.h>

struct service_client {
    struct link *gateway;
    struct map tickets;
    uint64_t last_call;
};

struct service_ticket {
    uint64_t call;
    service_replied *replied;
    void *context;
};

struct service_client *service_client_new(struct arena *arena, struct link *gateway)
{
    struct service_client *client = ARENA_NEW(arena, struct service_client);
    client->gateway = gateway;
    return client;
}

struct service_ticket *service_client_call(struct service_client *client, uint64_t job,
                                           const char *service, const struct record *record,
                                           const void *request, service_replied *replied,
                                           void *context)
{
    struct service_ticket *ticket = NEW(struct service_ticket);
    *ticket = (struct service_ticket){++client->last_call, replied, context};
    map_put(&client->tickets, map_number_key(&ticket->call), ticket);

    AUTO(buf_release) struct buf payload = {0};
    record_encode(&payload, record, request);
    struct service_request message = {ticket->call, job, str_from(service), buf_str(&payload)};
    LINK_SEND(client->gateway, service_request, &message);
    return ticket;
}

void service_client_cancel(struct service_client *client, struct service_ticket *ticket)
{
    map_remove(&client->tickets, map_number_key(&ticket->call));
    free(ticket);
}

void service_client_deliver(struct service_client *client, const struct service_reply *reply)
{
    struct service_ticket *ticket = map_get(&client->tickets, map_number_key(&reply->call));
    if (ticket) {
        ticket->replied(ticket->context, reply);
        service_client_cancel(client, ticket);
    }
}
