/* The default session store: sessions.sqlite in the agent's state folder. */
#ifndef OCL_STORE_SQLITE_STORE_H
#define OCL_STORE_SQLITE_STORE_H

#include "engine/store/store.h"

struct store *sqlite_store_open(struct event_base *loop, struct str folder, struct error *error);

#endif
