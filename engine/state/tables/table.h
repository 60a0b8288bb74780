/* The durable things that need no order: rows by key, in a single node's database or in a cluster's
 * Redis. tables.def lists the tables.
 *
 * Calls take effect in the order in which they are made. A write joins the open batch, so it is
 * stored together with all else that is written in this pass of the loop, and in a cluster it is
 * fenced. Answers come in the same order and from the loop, never before the call returns; that of
 * a write comes once it is safe. Nothing that is passed is borrowed, apart from the handle. */
#ifndef OCL_STATE_TABLES_TABLE_H
#define OCL_STATE_TABLES_TABLE_H

#include "engine/os/loop.h"
#include "engine/state/tables/rows.h"
#include "stdlib/base/error.h"

#include <sys/queue.h>

struct cluster;
struct database;
struct tables;

/* A row as it was found. */
struct table_entry {
    void *row; /* the struct of the table's record */
    struct str key;
    struct str stored;
};

/* It is valid during the callback, which may change it. */
struct table_answer {
    enum table table;
    /* If this is set, nothing else is. A cluster may have stored the write nonetheless. */
    const struct error *error;
    VEC(struct table_entry) found; /* in the order of their keys */
    bool applied;                  /* of a write: its condition held */
};

/* Where answers go. It serves any number of calls, and must not move while one is unanswered. A
 * callback may free it. For a write it may be NULL. */
struct table_handle {
    void (*answered)(void *context, const struct table_answer *answer);
    void *context;
    LIST_HEAD(, table_call) calls;
};

/* No answer to the calls so far will come. Their writes are still made. */
void table_cancel(struct table_handle *handle);

static inline bool table_is_awaited(const struct table_handle *handle)
{
    return !LIST_EMPTY(&handle->calls);
}

/* A key is given as a row that has those fields. Rows that have expired are not found. */
void table_get(struct tables *tables, enum table table, const void *key,
               struct table_handle *handle);
/* The rows that have the same first fields of the key. With 0 fields, key may be NULL. */
void table_scan(struct tables *tables, enum table table, const void *key, size_t fields,
                struct table_handle *handle);

void table_put(struct tables *tables, enum table table, const void *row,
               struct table_handle *handle);
void table_delete(struct tables *tables, enum table table, const void *key,
                  struct table_handle *handle);

/* These apply only if the row is still as it was seen; with seen NULL, if there is none. Otherwise
 * the answer has the row that is there, and the rest of the batch is stored all the same. */
void table_put_if(struct tables *tables, enum table table, const void *row,
                  const struct table_entry *seen, struct table_handle *handle);
void table_delete_if(struct tables *tables, enum table table, const struct table_entry *seen,
                     struct table_handle *handle);

/* Adds the row's counter to that of the stored row, or else puts the row. */
void table_add(struct tables *tables, enum table table, const void *row,
               struct table_handle *handle);

/* For a decision that cannot wait. Each node of a cluster has a copy of the keys of a mirrored
 * table, which follows a write within moments and is good only while the node is ready. */
MUST_USE bool table_has(struct tables *tables, enum table table, const void *key, bool *has,
                        struct error *error);

/* For a command: runs the loop until the handle has had all of its answers. */
void table_await(struct tables *tables, const struct table_handle *handle);

/* The limits say when rows expire, and are copied. NULL on failure. */
struct tables *tables_in_database(struct event_base *loop, struct database *database,
                                  const struct limits *limits, struct error *error);
struct tables *tables_in_cluster(struct cluster *cluster, const struct limits *limits);
/* Takes up these limits, and from now on deletes rows as they expire. */
void tables_expire(struct tables *tables, const struct limits *limits);
/* Once the database or the cluster is closed. Accepts NULL. */
void tables_close(struct tables *tables);

#endif
