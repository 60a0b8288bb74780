/* Loads the next deployment on a thread, since a secret's program may take seconds, and the gateway
 * must go on serving. The thread lasts for one load. */
#ifndef OCL_GATEWAY_RUNTIME_RELOADER_H
#define OCL_GATEWAY_RUNTIME_RELOADER_H

#include "engine/gateway/runtime/runtime.h"

struct reloader;

/* Called on the loop, and only while the gateway is running. Takes the deployment, which is NULL if
 * the error says why. */
typedef void reloader_done(void *context, struct deployment *fresh, struct error *error);

struct reloader *reloader_new(struct runtime *runtime, reloader_done *done, void *context);

/* During a load it asks for one more, as the files may have changed since that one read them. */
void reloader_start(struct reloader *reloader);

/* Waits for a load that is under way. Accepts NULL. */
void reloader_free(struct reloader *reloader);

#endif
