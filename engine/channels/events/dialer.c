#include "engine/channels/events/dialer.h"

#include "engine/os/clock.h"

/* Discord describes a whole server in one message. */
#define MESSAGE_MAX_BYTES (16 * MIB)

void dialer_start(struct dialer *dialer, struct account *account, void (*dial)(void *context),
                  void *context)
{
    dialer->account = account;
    timer_init(&dialer->timer, account->host->loop, dial, context);
    timer_soon(&dialer->timer);
}

void dialer_release(struct dialer *dialer)
{
    timer_release(&dialer->timer);
}

struct websocket *dialer_open(const struct dialer *dialer, struct websocket_spec spec)
{
    struct channel_host *host = dialer->account->host;
    spec.proxy = account_secret(dialer->account, "proxy");
    spec.max_message = MESSAGE_MAX_BYTES;
    spec.greeting_ms = host->limits->channel_timeout_ms;
    return websocket_open(host->loop, host->http(host), &spec);
}

void dialer_connected(struct dialer *dialer)
{
    dialer->connected = true;
    dialer->connected_ms = clock_steady_ms();
    account_up(dialer->account);
}

void dialer_confirm(struct dialer *dialer)
{
    if (dialer->connected)
        account_up(dialer->account);
}

/* The first try after a connection that lasted need not wait. */
static int64_t next_wait_ms(struct dialer *dialer)
{
    const struct limits *limits = dialer->account->host->limits;
    if (dialer->connected && clock_steady_ms() - dialer->connected_ms >= limits->channel_silence_ms)
        dialer->tries = 0;
    dialer->connected = false;
    unsigned earlier = dialer->tries++;
    return earlier ? backoff_ms(limits->channel_backoff_ms, earlier - 1) : 0;
}

void dialer_failed(struct dialer *dialer, int64_t stated_ms, const char *format, ...)
{
    AUTO(buf_release) struct buf cause = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&cause, format, args);
    va_end(args);
    int64_t wait_ms = next_wait_ms(dialer);
    timer_start(
        &dialer->timer,
        account_down(dialer->account, wait_ms > stated_ms ? wait_ms : stated_ms, "%s", cause.data));
}

void dialer_renew(struct dialer *dialer)
{
    timer_start(&dialer->timer, next_wait_ms(dialer));
}

void dialer_give_up(struct dialer *dialer, const char *cause)
{
    dialer->connected = false;
    account_off(dialer->account, "%s", cause);
}
