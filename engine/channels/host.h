/* What the gateway does for its accounts. Adapters reach most of it through account.h. */
#ifndef OCL_CHANNELS_HOST_H
#define OCL_CHANNELS_HOST_H

#include "engine/wire/inbound.h"
#include "stdlib/artifact/limits.h"

struct account;

/* safe means that the message is on disk or was dropped on purpose, and may be acknowledged. If
 * not, it must come again; that is also the answer when the account stops receiving. */
typedef void account_stored(void *context, bool safe);

struct channel_host {
    struct event_base *loop;
    const struct limits *limits; /* a reload replaces them */
    uint32_t delivery_ms; /* a request that takes longer to arrive must not; 0 for no limit */
    struct http_client *(*http)(struct channel_host *host);
    /* Calls back from the loop once all that has been saved is safe. */
    void (*sync)(struct channel_host *host, void (*done)(void *context, const struct error *error),
                 void *context);
    void (*receive)(struct channel_host *host, const struct inbound *message,
                    account_stored *stored, void *context);

    void (*on_health)(struct account *account);
    bool (*is_held)(const struct account *account);
    void (*save)(struct account *account, struct str note);
    struct str (*load)(const struct account *account);
};

#endif
