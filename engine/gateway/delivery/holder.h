/* This node as the holder of an account, or as one that waits to be.
 * Of the nodes that have an account, one holds it: only that one
 * polls, keeps the socket, sets the webhook and sends. A single node holds all of its accounts.
 *
 * A node that is stopping, or on which the account is off, holds it only while no node that could
 * do better has it. A holder outlasts the reloads that replace its account. */
#ifndef OCL_GATEWAY_DELIVERY_HOLDER_H
#define OCL_GATEWAY_DELIVERY_HOLDER_H

#include "engine/channels/account.h"
#include "engine/gateway/runtime/runtime.h"
#include "engine/state/cluster/cluster.h"
#include "engine/state/role.h"
#include "stdlib/base/map.h"

struct accounts;

struct holders {
    struct runtime *runtime;
    struct roles *roles;
    struct outbox *outbox;            /* is told which accounts this node may send for */
    const struct holder_peers *peers; /* NULL on a single node */
    struct map by_name;
    struct cluster_watcher watcher;
};

struct holder {
    struct arena arena;
    struct holders *holders;
    struct str name;         /* CHANNEL/ID */
    struct account *account; /* NULL once the config has lost it */
    struct role role;
    struct timer review;
    struct table_handle note_reading;
    struct timer note_retry;
    struct str note;
    bool has_note; /* it was loaded since the role was gained */
    bool has_heir; /* another node is fit to hold the account */
    bool active;
    size_t sends; /* tries without a result; the role is not dropped while there are any */
};

void holders_init(struct holders *holders, struct runtime *runtime, struct roles *roles);
/* Every holder must have been vacated. */
void holders_release(struct holders *holders);

/* Sets account->holder. From then on the holder starts and stops the account. */
void holder_take(struct holders *holders, struct str name, struct account *account);
/* The holder is given up, unless it is taken again in this pass of the loop. */
void holder_vacate(struct holder *holder);
/* Says that the account's health or the gateway's phase has changed. */
void holder_changed(struct holder *holder);

/* Whether this node may act as the account's holder right now. Ask it last before a send. */
bool holder_may_act(const struct holder *holder);
/* As account_save(). */
void holder_save_note(struct holder *holder, struct str note);

void holder_begin_send(struct holder *holder);
/* After the result has joined the open batch. */
void holder_end_send(struct holder *holder);

/* What the nodes of a cluster tell each other of their accounts. */
struct holder_peers {
    /* As accounts_report(). */
    void (*report)(const struct accounts *accounts, account_reported *put, struct buf *out);
    void (*open)(struct holders *holders);
    /* Tells of the account's health, or that it is gone. While the holder is not fit, this leads to
     * calls of holder_on_heir(). */
    void (*announce)(struct holder *holder);
    /* Drops the callbacks that are due to the holder. */
    void (*forget)(struct holder *holder);
};

extern const struct holder_peers holders_in_redis;

/* For that. */
bool holder_is_fit(const struct holder *holder);
void holder_on_heir(struct holder *holder, bool has_heir);

#endif
