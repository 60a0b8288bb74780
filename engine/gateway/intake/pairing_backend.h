/* Where pairings are kept: in the gateway's database, or in the cluster. */
#ifndef OCL_GATEWAY_INTAKE_PAIRING_BACKEND_H
#define OCL_GATEWAY_INTAKE_PAIRING_BACKEND_H

#include "engine/gateway/intake/pairing.h"
#include "engine/state/cluster/cluster.h"
#include "stdlib/base/map.h"

enum { PAIRING_MOST_WAITING = 3 };

struct pairings {
    struct runtime *runtime;
    struct outbox *outbox;
    const struct pairing_backend *backend;

    /* In a cluster, since admission cannot wait for Redis. */
    struct cluster_watcher watcher;
    struct map approved;
    size_t loads; /* under way */
};

struct pairing_backend {
    /* Both may be NULL. */
    void (*open)(struct pairings *pairings);
    void (*close)(struct pairings *pairings);

    bool (*is_approved)(struct pairings *pairings, const struct pairing_party *party,
                        bool *approved, struct error *error);
    /* Calls pairing_on_code() if it gives the sender this code. */
    void (*offer)(struct pairings *pairings, const struct pairing_party *party, struct str code);
    /* Calls pairing_on_approved() if somebody waits with the code, in either case of letters. */
    void (*approve)(struct pairings *pairings, struct str code, size_t *count);
    void (*revoke)(struct pairings *pairings, struct str channel, struct str sender, size_t *count);
    bool (*put_list)(struct pairings *pairings, struct buf *json, struct error *error);
};

extern const struct pairing_backend pairings_in_sqlite;
extern const struct pairing_backend pairings_in_redis;

/* It may be called again for the same code, which is then not new; the sender is told just once. */
void pairing_on_code(struct pairings *pairings, const struct pairing_party *party, struct str code,
                     bool is_new);
void pairing_on_approved(struct pairings *pairings, const struct destination *where);

#endif
