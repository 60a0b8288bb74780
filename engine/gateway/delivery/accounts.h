/* The accounts that the artifact names. One that fails leaves the others alone. */
#ifndef OCL_GATEWAY_DELIVERY_ACCOUNTS_H
#define OCL_GATEWAY_DELIVERY_ACCOUNTS_H

#include "engine/gateway/delivery/holder.h"
#include "stdlib/base/map.h"

/* Where their messages go: see intake_receive(). */
struct message_sink {
    void (*receive)(void *sink, const struct inbound *message, account_stored *stored,
                    void *context);
    void *context;
};

struct accounts {
    struct channel_host host;
    struct runtime *runtime;
    struct message_sink sink;
    struct arena arena;
    VEC(struct account *) all;
    struct map by_name;
    struct holders holders;
};

/* There are none until it is started, nor afterwards if the engine is offline. */
struct accounts *accounts_open(struct runtime *runtime, struct roles *roles);
void accounts_start(struct accounts *accounts, struct message_sink sink);
/* Restarts those whose settings changed, and those that are off. */
void accounts_reload(struct accounts *accounts);
/* For a gateway that is stopping. Each account passes to another node once its sends in flight are
 * recorded; where there is none, it goes on sending from here. */
void accounts_stop_receiving(struct accounts *accounts);
/* Accepts NULL. */
void accounts_close(struct accounts *accounts);

/* Borrows from the vault and from wanted. */
struct account_settings accounts_resolve(const struct vault *vault,
                                         const struct channel_account *wanted, struct arena *arena);

/* NULL if there is none. A reload may free it, so keep its name and not the pointer. */
struct account *accounts_find(const struct accounts *accounts, struct str channel, struct str id);

/* Whether any account on the channel has a token. */
bool accounts_have_bot(const struct accounts *accounts, struct str channel);

bool accounts_have_webhook(const struct accounts *accounts, struct str path);
/* Answers the request, now or later. */
void accounts_take_webhook(const struct accounts *accounts, struct http_request *http);

/* Calls put for each account that any node has, now or by the next runtime_sync(). */
void accounts_report(const struct accounts *accounts, account_reported *put, struct buf *out);

#endif
