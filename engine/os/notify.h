/* Tells a service manager what the engine is doing, in the protocol of sd_notify(3). That is one
 * datagram, for which libsystemd and its own libraries would be loaded into every process.
 *
 * Each call does nothing unless NOTIFY_SOCKET is set, so only the gateway's count: the spawner
 * wipes its environment. None waits, and a failure is only logged. */
#ifndef OCL_OS_NOTIFY_H
#define OCL_OS_NOTIFY_H

#include <stdint.h>

/* Ends the start, or a reload. The status is one line for `systemctl status`. */
void notify_ready(const char *status);

void notify_reloading(void);

/* Asks not to be killed while turns get drain_ms to finish. */
void notify_stopping(int64_t drain_ms);

#endif
