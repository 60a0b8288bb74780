/* Removes the sessions that an agent's settings no longer keep, a few at a time. */
#ifndef OCL_STORE_SWEEPER_H
#define OCL_STORE_SWEEPER_H

#include "engine/store/store.h"
#include "stdlib/artifact/manifest.h"

/* It is kept in the arena, borrows the rest, and runs for as long as the loop does. */
void sweeper_start(struct arena *arena, struct event_base *loop, struct store *store,
                   const struct manifest *manifest,
                   void (*on_removed)(void *context, struct str session), void *context);

#endif
