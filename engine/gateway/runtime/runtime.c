#include "engine/gateway/runtime/runtime.h"

#include "engine/net/http_client.h"
#include "engine/state/cluster/cluster.h"
#include "engine/state/sqlite/database.h"

struct http_client *runtime_http(struct runtime *runtime)
{
    if (!runtime->http)
        runtime->http = http_client_new(runtime->loop);
    return runtime->http;
}

void runtime_sync(struct runtime *runtime, void (*done)(void *context, const struct error *error),
                  void *context)
{
    if (runtime->cluster)
        cluster_sync(runtime->cluster, done, context);
    else
        database_sync(runtime->database, done, context);
}
