/* What a store does for tables. It knows keys and JSON, and nothing of records or expiry. */
#ifndef OCL_STATE_TABLES_BACKEND_H
#define OCL_STATE_TABLES_BACKEND_H

#include "engine/state/tables/table.h"

/* A call that somebody waits for. */
struct table_call {
    struct arena arena;
    struct tables *tables;
    struct table_handle *handle; /* NULL once it is cancelled */
    struct table_answer answer;
    LIST_ENTRY(table_call) of_tables;
    LIST_ENTRY(table_call) of_handle;
};

/* In a swap, what any row and none match. No row at all is the empty string. */
#define ANY_ROW "*"

/* Each ends its call from the loop. That of a write may be NULL. */
struct table_backend {
    void (*scan)(struct tables *tables, enum table table, struct str prefix,
                 struct table_call *call);
    void (*swap)(struct tables *tables, enum table table, struct str key, struct str expected,
                 struct str json, struct table_call *call);
    void (*add)(struct tables *tables, enum table table, struct str key, struct str json,
                struct table_call *call);
    bool (*has)(struct tables *tables, enum table table, struct str key, bool *has,
                struct error *error);
    void (*free)(struct tables *tables);
};

/* A member of the backend's own state. */
struct tables {
    const struct table_backend *backend;
    struct event_base *loop;
    struct limits limits;
    LIST_HEAD(, table_call) calls;
    struct timer sweep;
    int64_t sweep_due_ms; /* 0 if there are no sweeps */
    struct table_handle sweeper;
};

void tables_init(struct tables *tables, const struct table_backend *backend,
                 struct event_base *loop, const struct limits *limits);

/* Copies both. */
void table_call_found(struct table_call *call, struct str key, struct str json);
/* Gives the answer, and frees the call. */
void table_call_end(struct table_call *call, const struct error *error);

#endif
