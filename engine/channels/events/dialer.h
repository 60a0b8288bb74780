/* Keeps an account connected. Its waits grow also when each connection succeeds and soon fails, and
 * shrink only after one has lasted. */
#ifndef OCL_CHANNELS_EVENTS_DIALER_H
#define OCL_CHANNELS_EVENTS_DIALER_H

#include "engine/channels/account.h"
#include "engine/net/websocket.h"

struct dialer {
    struct account *account;
    struct timer timer;
    unsigned tries;
    bool connected;
    int64_t connected_ms;
};

/* dial is called from the loop for the first try, and for each later one. */
void dialer_start(struct dialer *dialer, struct account *account, void (*dial)(void *context),
                  void *context);
void dialer_release(struct dialer *dialer);

/* Opens a socket with the account's proxy and limits. */
struct websocket *dialer_open(const struct dialer *dialer, struct websocket_spec spec);

void dialer_connected(struct dialer *dialer);
/* Shows the account as up again, if it is connected. */
void dialer_confirm(struct dialer *dialer);

/* Each arranges the next try: after a failure, and when the service only asked for a new socket. */
void dialer_failed(struct dialer *dialer, int64_t stated_ms, const char *format, ...)
    PRINTF_LIKE(3);
void dialer_renew(struct dialer *dialer);

/* For a fault that only the operator can mend. */
void dialer_give_up(struct dialer *dialer, const char *cause);

#endif
