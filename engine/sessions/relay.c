#include "engine/sessions/relay.h"

#include "stdlib/base/map.h"

#include <stdlib.h>

struct relay {
    struct backend interface;
    struct link *gateway;
    struct map errands; /* by their calls */
    uint64_t last_call;
};

static void run(struct backend *interface, const struct store_order *order, backend_done *done,
                void *context)
{
    struct relay *relay = CONTAINER_OF(interface, struct relay, interface);
    struct errand *errand = errand_new(done, context);
    uint64_t *call = ARENA_NEW(&errand->arena, uint64_t);
    *call = ++relay->last_call;
    map_put(&relay->errands, map_number_key(call), errand);
    LINK_SEND(relay->gateway, store_request, (&(struct store_request){*call, *order}));
}

void relay_deliver(struct backend *interface, const struct store_reply *reply)
{
    struct relay *relay = CONTAINER_OF(interface, struct relay, interface);
    struct errand *errand = map_get(&relay->errands, map_number_key(&reply->call));
    map_remove(&relay->errands, map_number_key(&reply->call));
    errand->answer = reply->answer;
    errand->failed = reply->failure.len && !error_set(&errand->error, "%s", reply->failure.ptr);
    errand_end(errand);
}

static void close_relay(struct backend *interface)
{
    struct relay *relay = CONTAINER_OF(interface, struct relay, interface);
    map_release(&relay->errands);
    free(relay);
}

struct backend *relay_open(struct link *gateway)
{
    struct relay *relay = NEW(struct relay);
    *relay = (struct relay){{run, close_relay}, .gateway = gateway};
    return &relay->interface;
}

struct caller_of_store {
    struct link *link;
    uint64_t call;
};

static void on_served(void *context, const struct store_answer *answer, const struct error *error)
{
    struct caller_of_store *caller = context;
    struct store_reply reply = {.call = caller->call};
    if (answer)
        reply.answer = *answer;
    else
        reply.failure = str_from(error->message);
    LINK_SEND(caller->link, store_reply, &reply);
    free(caller);
}

void relay_serve(struct backend *backend, struct link *worker, const struct store_request *request,
                 struct store_fence fence)
{
    struct caller_of_store *caller = NEW(struct caller_of_store);
    *caller = (struct caller_of_store){worker, request->call};
    struct store_order order = request->order;
    order.limit = order.limit < STORE_LIST_MAX ? order.limit : STORE_LIST_MAX;
    order.fence = fence;
    backend->run(backend, &order, on_served, caller);
}

void relay_refuse(struct link *worker, const struct store_request *request, struct str why)
{
    LINK_SEND(worker, store_reply, (&(struct store_reply){request->call, .failure = why}));
}
