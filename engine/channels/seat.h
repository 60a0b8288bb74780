/* This node's claim to an account. Of the nodes that have an account, one holds it: only that one
 * polls, keeps the socket, sets the webhook and sends. A single node holds all of its accounts.
 *
 * A node that is stopping, or on which the account is off, holds it only while no node that could
 * do better has it. A seat outlasts the reloads that replace its account. */
#ifndef OCL_CHANNELS_SEAT_H
#define OCL_CHANNELS_SEAT_H

#include "engine/channels/account.h"
#include "engine/cluster/cluster.h"
#include "engine/cluster/role.h"
#include "stdlib/base/map.h"

struct seats {
    struct gateway *gateway;
    const struct seat_backend *backend;
    struct map by_name;
    struct cluster_watcher watcher;
};

struct seat {
    struct arena arena;
    struct seats *seats;
    struct str name;         /* CHANNEL/ID */
    struct account *account; /* NULL once the config has lost it */
    struct role role;
    struct timer review;
    struct timer note_retry;
    struct str note;
    bool has_note; /* it was loaded since the role was gained */
    bool has_heir; /* another node is fit to hold the account */
    bool active;
    size_t sends; /* tries without a result; the role is not dropped while there are any */
};

void seats_init(struct seats *seats, struct gateway *gateway);
/* Every seat must have been vacated. */
void seats_release(struct seats *seats);

/* Sets account->seat. From then on the seat starts and stops the account. */
void seat_take(struct seats *seats, struct str name, struct account *account);
/* The seat is given up, unless it is taken again in this pass of the loop. */
void seat_vacate(struct seat *seat);
/* Says that the account's health or the gateway's phase has changed. */
void seat_changed(struct seat *seat);

/* Whether this node may act as the account's holder right now. Ask it last before a send. */
bool seat_is_held(const struct seat *seat);
void seat_begin_send(struct seat *seat);
/* After the result has joined the open batch. */
void seat_end_send(struct seat *seat);

/* Where notes are kept, and what the nodes tell each other of their accounts. Writes join the open
 * batch. */
struct seat_backend {
    /* Calls seat_on_note(), now or from the loop, unless the role is lost first. */
    void (*load_note)(struct seat *seat);
    void (*save_note)(struct seat *seat, struct str note);
    /* As accounts_report(). */
    void (*report)(const struct accounts *accounts, account_reported *put, struct buf *out);

    /* These are NULL where there are no other nodes. */
    void (*open)(struct seats *seats);
    /* Tells of the account's health, or that it is gone. While the seat is not fit, this leads to
     * calls of seat_on_heir(). */
    void (*announce)(struct seat *seat);
    /* Drops the callbacks that are due to the seat. */
    void (*forget)(struct seat *seat);
};

extern const struct seat_backend seats_in_sqlite;
extern const struct seat_backend seats_in_redis;

/* For backends. */
bool seat_is_fit(const struct seat *seat);
void seat_on_note(struct seat *seat, struct str note);
/* The account does not start without its note, which is asked for again. */
void seat_on_unread_note(struct seat *seat, const struct error *error);
void seat_on_heir(struct seat *seat, bool has_heir);

#endif
