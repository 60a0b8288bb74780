/* The process that stands between a worker and one sandboxed process. The spawner forks it and
 * reads neither the launch file nor the request, so nothing of one agent reaches another's worker.
 */
#ifndef OCL_KEEPER_KEEPER_H
#define OCL_KEEPER_KEEPER_H

/* Waits for one request on the socket, with the worker's launch file added as its last descriptor,
 * and runs it to its end. Returns an exit status. */
int keeper_main(int socket);

#endif
