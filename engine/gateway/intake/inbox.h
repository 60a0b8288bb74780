/* The durable record of routed messages: a table on a single node, and a queue in Redis for a
 * cluster. It hands each message to the backlog of the node that is to run it, and does so again
 * after a crash until the message is concluded. Writes join the open batch: see runtime_sync(). */
#ifndef OCL_GATEWAY_INTAKE_INBOX_H
#define OCL_GATEWAY_INTAKE_INBOX_H

#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/intake/inbox_entry.h"
#include "engine/gateway/intake/intake.h"

/* What to do with a message, unless it is a repeat. */
enum inbox_handling { INBOX_RUN, INBOX_SET_ASIDE, INBOX_LEAVE_OUT };

enum inbox_finding {
    INBOX_NEW,
    INBOX_REPEAT,
    INBOX_PAST_SHARE, /* it was to run, but its sender has sender_queued_bytes waiting */
};

struct inbox_offer {
    struct inbox_entry *entry;
    enum inbox_handling handling;
    enum inbox_handling past_share; /* in place of that */
    struct str reason;              /* for setting it aside */
    /* Gets the result of the message if it runs, or that of the first if it is a repeat. NULL for a
     * channel's. A caller may send a message that was set aside again; a channel only ever repeats
     * itself. */
    const struct intake_listener *listener;
    /* Called once, now or by the next runtime_sync(). After an error nothing was done. */
    void (*on_handled)(void *context, enum inbox_finding finding, const struct error *error);
    void *context;
};

struct backlog;
struct claim;

/* A message that has run. */
struct inbox_conclusion {
    const struct inbox_entry *entry;
    struct claim *claim; /* as it came to the backlog */
    enum outcome outcome;
    struct str text; /* the reply, or else why there is none */
};

struct inbox {
    /* Borrows nothing. */
    void (*offer)(struct inbox *inbox, const struct inbox_offer *offer);
    /* False, with nothing written, if the message is no longer this node's. */
    bool (*conclude)(struct inbox *inbox, const struct inbox_conclusion *conclusion);
    /* Stores the entry's halt and calls_unstarted. NULL in a cluster, whose queue keeps them. */
    void (*mark)(struct inbox *inbox, const struct inbox_entry *entry);

    /* The rest are done now or by the next runtime_sync(). */
    /* Runs a channel's message that was set aside again; with id 0, all of them. */
    bool (*retry)(struct inbox *inbox, int64_t id, size_t *count, struct error *error);
    /* Of all turns, whether or not they are messages, and wherever they are. Those that are halted
     * do not run again by themselves. */
    bool (*halt)(struct inbox *inbox, const struct halt_order *order, struct halt_tally *tally,
                 struct error *error);
    bool (*resume)(struct inbox *inbox, struct str turn, size_t *count, struct error *error);
    /* Writes each that waits, runs or is suspended, with turn_row_put(). */
    bool (*put_turns)(struct inbox *inbox, struct buf *json, struct error *error);
    /* Each writes items of a JSON array: the entries that wait or were set aside, or how many. */
    bool (*put_list)(struct inbox *inbox, struct buf *json, struct error *error);
    bool (*put_counts)(struct inbox *inbox, struct buf *json, struct error *error);
};

/* It lasts as long as the gateway's arena, and first runs the messages that an earlier run stored
 * and did not answer. NULL on failure. */
struct inbox *sqlite_inbox_open(struct runtime *runtime, struct backlog *backlog,
                                struct dispatcher *dispatcher, struct error *error);

#endif
