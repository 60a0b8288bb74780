/* A chat service. Its adapter only turns events into route inputs, and deliveries into API
 * requests; admission, repeats, storage, routing, splitting, pacing and retries are not its
 * business. To add one, see doc/extending.md. */
#ifndef OCL_CHANNELS_CHANNEL_H
#define OCL_CHANNELS_CHANNEL_H

#include "engine/channels/markup.h"
#include "engine/net/http_client.h"
#include "engine/wire/delivery.h"
#include "engine/wire/inbound.h"
#include "stdlib/base/error.h"

struct account;
struct http_request;
struct json_object;

/* A call to the service, for an adapter to describe. A URL may hold a token, so none is logged. */
struct api_request {
    struct arena arena;
    const char *method; /* if NULL: POST with a body, otherwise GET */
    struct str url;     /* left empty, no call is made */
    struct strs headers;
    struct buf body;
    bool prepares; /* it only leads to another, and changes nothing that a chat shows */
};

void api_request_release(struct api_request *request);

/* One try at a delivery: the adapter describes a request and judges its answer, as often as it
 * needs. The core may give up between any two requests, and starts the next try afresh. */
struct send_exchange {
    struct arena arena;
    /* Its text is rendered by the channel's markup. An adapter that has to look up to.chat puts
     * what it found there, and the deliveries that wait behind this one start with that. */
    struct delivery delivery;
    bool plain;                 /* the service refused the markup, so it was rendered without */
    struct str nonce;           /* at most 25 letters and digits; the same at each try */
    struct api_request request; /* the one to describe, or to judge */
    void *state;                /* the adapter's, in the arena; NULL at first */
};

void send_exchange_release(struct send_exchange *exchange);

enum send_verdict {
    SEND_CONTINUE, /* it is not posted yet, and takes another request */
    SEND_CONFIRMED,
    SEND_RETRY, /* it was not posted, and may be later */
    SEND_RETRY_PLAIN,
    SEND_MOVED,   /* the chat has a new id */
    SEND_REFUSED, /* it never will be posted */
};

struct send_result {
    enum send_verdict verdict;
    struct str reason; /* the service's words; they are redacted before anyone sees them */
    struct str moved_to;
    struct str message;   /* the service's id of what was posted */
    struct str posted_in; /* the chat in which that id holds, if it may be another than to.chat */
    int64_t wait_ms;      /* before the next send to this chat, also after a confirmed one */
    bool wait_is_global;  /* the wait holds for the whole account */
};

struct token_verdict {
    bool is_taken;
    struct str said; /* if it is, the bot's name or nothing; if not, the service's words */
};

/* A call that shows whether the service takes a token. It must take no message, and change nothing
 * for an engine that is using the same token. */
struct token_check {
    const char *key; /* of the secret */
    void (*request)(const struct account *account, struct api_request *request);
    /* body is the answer's JSON, or NULL. The verdict borrows from it. */
    struct token_verdict (*judge)(struct json_object *body);
};

struct channel {
    const char *name;
    const char *token_key;                  /* of the secret that tells one bot from another */
    const struct token_check *token_checks; /* for the doctor; the last has no key */
    const struct markup *markup;

    /* Fails for a fault in the config, such as a missing token. May set account->webhook_path. */
    bool (*prepare)(struct account *account, struct error *error);

    /* Receiving: on the node that holds the account or, if it has a webhook, on every node. stop
     * releases account->state, after the account's calls have ended; start may follow again. */
    void (*start)(struct account *account);
    void (*stop)(struct account *account);
    /* Optional. This node has come to hold an account that it was receiving for already. */
    void (*on_held)(struct account *account);
    /* Optional. Gets each request to account->webhook_path, of any method; http_query() reads its
     * query. Returns false, leaving it unanswered, if it is not authentic for this account. */
    bool (*take_webhook)(struct account *account, struct http_request *http);

    /* The rest is used also while the account does not receive, so it cannot rely on its state. */

    /* The least time between two sends: of the account, and to this chat. */
    uint32_t account_interval_ms;
    uint32_t (*chat_interval_ms)(struct str chat);
    /* Describes the exchange's next request. */
    void (*request_send)(const struct account *account, struct send_exchange *exchange);
    /* Judges an answer that has a status; the account may be gone by then. body is its JSON, or
     * NULL. The result may borrow from it and from the exchange. */
    struct send_result (*judge_send)(struct send_exchange *exchange, struct http_call *call,
                                     long status, struct json_object *body);

    /* Optional. */
    uint32_t typing_every_ms;
    void (*request_typing)(const struct account *account, const struct destination *to,
                           struct api_request *request);

    /* location is NULL at first. After a request that prepares, it is the JSON that this gave. */
    void (*request_file)(const struct account *account, const struct attachment *file,
                         struct json_object *location, struct api_request *request);
};

#define CHANNEL(name) extern const struct channel name##_channel;
#include "engine/channels/channels.def"
#undef CHANNEL

/* NULL for one that the engine does not speak. */
const struct channel *channel_find(struct str name);

#endif
