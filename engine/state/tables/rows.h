/* Which tables there are, and what their rows hold. */
#ifndef OCL_STATE_TABLES_ROWS_H
#define OCL_STATE_TABLES_ROWS_H

#include "stdlib/artifact/limits.h"
#include "stdlib/base/record.h"

enum table {
#define TABLE(constant, ...) TABLE_##constant,
#include "engine/state/tables/tables.def"
#undef TABLE
    TABLE_COUNT,
};

enum { TABLE_MOST_KEY_FIELDS = 3 };

/* It names fields as C does. */
struct table_spec {
    const char *name;
    const struct record *record;
    /* Strings or uint64_t. With none, the table has at most one row. */
    const char *key[TABLE_MOST_KEY_FIELDS];
    /* When a row ends, in milliseconds since the epoch. NULL if rows last. */
    int64_t (*expiry)(const void *row, const struct limits *limits);
    /* If set, `forget` erases a row with its sender, and also the replies to its chat. */
    struct {
        const char *channel;
        const char *sender;
        const char *chat;
    } person;
    const char *counter;    /* a uint64_t, for table_add() */
    bool is_mirrored;       /* for table_has(); its rows must not expire */
    const char *counted_as; /* in commands' reports, with its neighbours of the same word */
};

extern const struct table_spec table_specs[TABLE_COUNT];

/* A sender who was let in, or has asked to be. */
struct pairing {
    struct str channel;
    struct str account;
    struct str sender;
    struct str name;
    struct str chat; /* empty if they cannot be written to */
    uint64_t asked_ms;
    struct str code; /* of a request */
    uint64_t place;  /* of a request, among the few that an account has */
};

/* Where an account left off, in its channel's own words. */
struct account_note {
    struct str account; /* CHANNEL/ID */
    struct str note;
};

enum { SPENDING_DAY_MS = 86400000 };

struct spending {
    uint64_t day; /* since the epoch, in UTC */
    struct str agent;
    uint64_t tokens;
};

/* That of a cluster whose config has none. */
struct api_token {
    struct str token;
};

enum run_status {
    RUN_RUNNING,
    RUN_OK,
    RUN_FAILED,
    RUN_MISSED,     /* the slot was long past when the engine came to it */
    RUN_OVERLAPPED, /* the run before it had not ended */
    RUN_STATUS_COUNT,
};

extern const char *const run_status_names[];

struct cron_run {
    struct str job;  /* AGENT/NAME */
    struct str turn; /* also the key of its reply in the outbox */
    uint64_t slot;   /* 0 for a run by hand */
    uint64_t started_ms;
    enum run_status status;
    struct str delivery;
    struct str reason; /* of a failure */
};

/* How far a job has got through its schedule. */
struct cron_mark {
    struct str job;
    uint64_t timing;  /* a hash of its schedule and zone */
    uint64_t settled; /* no slot up to this second is still to run */
};

#endif
