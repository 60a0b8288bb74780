/* What a single node's database holds, for `cluster import`. */
#ifndef OCL_CLI_ADMIN_CLUSTER_TABLES_H
#define OCL_CLI_ADMIN_CLUSTER_TABLES_H

#include "engine/cli/admin/admin.h"

/* Copies what the cluster lacks, and adds a count for each table to the report's open object. */
MUST_USE bool cluster_tables_copy(struct admin *admin);

#endif
