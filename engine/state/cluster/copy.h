/* Carries the rows of a single node's database into a cluster. */
#ifndef OCL_STATE_CLUSTER_COPY_H
#define OCL_STATE_CLUSTER_COPY_H

#include "engine/state/cluster/cluster.h"

struct database;

/* For a command: calls the operation for each row of the query, with its columns as arguments, all
 * in one batch, and runs the loop until that has ended. Counts the calls that returned true. */
MUST_USE bool cluster_copy_rows(struct cluster *to, const char *operation, struct database *from,
                                const char *sql, size_t *copied, struct error *error);

#endif
