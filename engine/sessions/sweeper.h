/* Removes the sessions that an agent's settings no longer keep, a few at a time. */
#ifndef OCL_SESSIONS_SWEEPER_H
#define OCL_SESSIONS_SWEEPER_H

#include "engine/sessions/store.h"
#include "stdlib/artifact/manifest.h"

/* It is kept in the arena, borrows the rest, and runs for as long as the loop does. */
void sweeper_start(struct arena *arena, struct event_base *loop, struct store *store,
                   const struct manifest *manifest,
                   void (*on_removed)(void *context, struct str session), void *context);

#endif
