/* The one Lua script that runs a cluster's batches. */
#ifndef OCL_STATE_CLUSTER_SCRIPT_H
#define OCL_STATE_CLUSTER_SCRIPT_H

#include "stdlib/base/buf.h"

void script_put(struct buf *script);

#endif
