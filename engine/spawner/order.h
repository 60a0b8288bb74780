/* What the gateway asks of the spawner. */
#ifndef OCL_SPAWNER_ORDER_H
#define OCL_SPAWNER_ORDER_H

#include <stdint.h>

enum { ORDER_SPAWN, ORDER_KILL };

/* The descriptors that come with ORDER_SPAWN. */
enum { ORDER_FD_SOCKET, ORDER_FD_LAUNCH, ORDER_FD_COUNT };

struct order {
    uint64_t kind;
    uint64_t worker;
};

/* Carries out orders until the socket closes, then waits for the workers. Returns an exit status.
 */
int spawner_serve(int socket);

#endif
