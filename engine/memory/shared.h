/* Shared memory, which the gateway holds and serves to workers as the service "memory". Each
 * namespace is a scope of one memory. What an agent may do there comes from the artifact, and who
 * it is from the job, so a worker has nothing to claim. */
#ifndef OCL_MEMORY_SHARED_H
#define OCL_MEMORY_SHARED_H

#include "engine/gateway/gateway.h"
#include "stdlib/base/buf.h"

/* Writes into an open JSON array a row for the memory of each agent that has one, and another if it
 * shares any. */
void memory_put_status(const struct gateway *gateway, struct buf *json);

#endif
