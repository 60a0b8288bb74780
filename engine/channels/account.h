/* One bot on one channel, and what the gateway does for its adapter. */
#ifndef OCL_CHANNELS_ACCOUNT_H
#define OCL_CHANNELS_ACCOUNT_H

#include "engine/channels/channel.h"
#include "engine/channels/host.h"
#include "engine/os/loop.h"

#include <sys/queue.h>

/* An account's settings with their secrets resolved. A reload that changes none leaves it running.
 */
struct account_settings {
    struct str id;
    struct str api_root; /* without a slash at the end */
    /* The key of a server or proxy whose secret is missing. No other way to the service will do. */
    struct str unresolved;
    VEC(struct named_value) secrets;
    struct channel_options options;
};

extern const struct record account_settings_record;

enum account_health {
    ACCOUNT_STANDBY, /* this node does not hold it */
    ACCOUNT_CONNECTING,
    ACCOUNT_UP,
    ACCOUNT_DOWN, /* it keeps trying */
    ACCOUNT_OFF,  /* it cannot work until the operator acts, and reloads */
};

extern const char *const account_health_names[];

struct account {
    struct arena arena;
    struct channel_host *host;
    const struct channel *channel;
    struct account_settings settings;
    struct holder *holder;   /* the host's */
    void *state;             /* the adapter's */
    struct str webhook_path; /* prepare sets it, to get requests */
    bool receiving;          /* from start until just before stop */

    enum account_health health;
    struct str problem;      /* the last one */
    unsigned failures;       /* in a row */
    int64_t next_send_ms;    /* by our own pacing */
    int64_t paused_until_ms; /* as the service asked */
    LIST_HEAD(, account_task) tasks;
};

/* NUL-terminated, and empty if it is not set. It goes by the key in the config. */
struct str account_secret(const struct account *account, const char *key);

/* For prepare: fails with a message that names the key. */
MUST_USE bool account_require_secret(const struct account *account, const char *key,
                                     struct error *error);

/* Text from the service, fit to log. */
struct str account_redact(const struct account *account, struct arena *arena, struct str text);

/* Each logs a change, and shows in status. account_down() returns how long to wait before the next
 * try: longer with each failure in a row, and at least stated_ms. */
void account_up(struct account *account);
int64_t account_down(struct account *account, int64_t stated_ms, const char *format, ...)
    PRINTF_LIKE(3);
void account_off(struct account *account, const char *format, ...) PRINTF_LIKE(2);

/* body is the answer's JSON, or NULL. When the account stops receiving, it is called with a failure
 * and a NULL call, and should only release its context. */
typedef void account_answered(void *context, struct http_call *call,
                              const struct http_result *result, struct json_object *body);

/* Takes over the request. Calls back once, from the loop. */
void account_call(struct account *account, struct api_request *request, uint32_t silence_ms,
                  account_answered *answered, void *context);

/* The channel must have request_typing. Does nothing while the account is in trouble. */
void account_show_typing(struct account *account, const struct destination *to);

/* Copies the message, and fills in its channel and account. Never pass the bot's own. Calls back
 * once, from the loop; messages that are passed in one pass of it are stored, or fail, together. */
void account_receive(struct account *account, const struct inbound *message, account_stored *stored,
                     void *context);

/* For a webhook that takes only POST: answers any other method with 405, and says that it did. */
bool account_refuse_unless_post(struct http_request *http);

/* An account_stored whose context is a struct http_request: answers 200, or 503 to be sent it
 * again. */
void account_answer_webhook(void *http, bool safe);

/* Whether this node is the one that may act for the account, such as by setting its webhook. */
bool account_is_held(const struct account *account);

/* The holder's note, such as where to resume, which outlasts a restart and passes to the next
 * holder. It joins the open batch, unless it is unchanged. What is loaded lasts until a save. */
void account_save(struct account *account, struct str note);
struct str account_load(const struct account *account);

/* An account as the operator is shown it. */
struct account_report {
    struct str channel;
    struct str id;
    bool in_cluster;
    struct str node; /* that holds it; empty if none does */
    struct str health;
    struct str problem;
};

typedef void account_reported(struct buf *out, const struct account_report *report);

/* For the host. */
struct account_report account_describe(const struct account *account);
struct account *account_new(struct channel_host *host, const struct channel *channel,
                            const struct account_settings *settings);
/* Fails if its settings lack something. It needs only its channel and its settings. */
MUST_USE bool account_prepare(struct account *account, struct error *error);
/* Neither starting nor standing by changes an account that is off. */
void account_start(struct account *account);
void account_stand_by(struct account *account);
void account_stop(struct account *account);
void account_free(struct account *account);

/* Starts the call that a request describes, for one whose result matters after the account is gone.
 * The request must outlast the call. */
struct http_call *account_start_call(const struct account *account,
                                     const struct api_request *request, struct http_spec spec);
/* Only fills the request into the spec, for an account that has no host. */
struct http_spec account_call_spec(const struct account *account, const struct api_request *request,
                                   struct http_spec spec);

#endif
