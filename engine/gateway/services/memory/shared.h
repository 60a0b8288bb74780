/* Shared memory, which the gateway holds and serves to workers as the service "memory". Each
 * namespace is a scope of one memory. What an agent may do there comes from the artifact, and who
 * it is from the job, so a worker has nothing to claim. */
#ifndef OCL_GATEWAY_SERVICES_MEMORY_SHARED_H
#define OCL_GATEWAY_SERVICES_MEMORY_SHARED_H

#include "engine/gateway/runtime/runtime.h"
#include "stdlib/base/buf.h"

/* Writes into an open JSON array a row for the memory of each agent that has one, and another if it
 * shares any. */
void memory_put_status(const struct runtime *runtime, struct buf *json);

#endif
