/* Which nodes of a cluster may run an agent. */
#ifndef OCL_ARTIFACT_AFFINITY_H
#define OCL_ARTIFACT_AFFINITY_H

#include "stdlib/base/error.h"
#include "stdlib/base/record.h"

enum { NODE_NAME_MAX_BYTES = 80 };

struct affinity {
    bool pinned; /* it keeps something on a node's own disk, so one node runs all of its turns */
    /* That node; if it is not named, the first that gets a message for the agent. */
    struct str node;
    /* If set, the folder on shared storage that has the guests', scratch and shared folders. */
    struct str shared_files;
};

extern const struct record affinity_record;

MUST_USE bool node_name_check(struct str name, struct error *error);

#endif
