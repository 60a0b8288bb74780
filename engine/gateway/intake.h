/* The one path of every routed message, whatever brought it: admit, drop a repeat, route, limit,
 * store, run, record the reply. Each message leaves one log line that says what became of it. */
#ifndef OCL_GATEWAY_INTAKE_H
#define OCL_GATEWAY_INTAKE_H

#include "engine/gateway/gateway.h"
#include "engine/ipc/protocol.h"
#include "stdlib/artifact/admission.h"

struct inbound {
    struct route_input where; /* it has passed route_input_check() */
    struct sender sender;
    struct str sender_name;
    /* Whoever brought the message may be believed about its sender, so that one whom the config
     * lists gets a trusted turn. */
    bool sender_verified;
    struct str id; /* unique for the channel, account and peer; may be empty */
    struct str text;
    struct images images;
    enum streaming streaming;
};

enum intake_verdict {
    INTAKE_ANSWERED,
    INTAKE_NOT_ADMITTED,
    INTAKE_NO_OWNER,
    INTAKE_RATE_LIMITED,
    INTAKE_BUSY, /* nothing was stored, and it may be sent again */
    INTAKE_TURN_FAILED,
};

struct intake_result {
    enum intake_verdict verdict;
    struct str agent; /* these three once it was routed */
    struct str session;
    struct str matched_by;
    struct str text; /* the reply, or for the operator the reason why there is none */
    enum outcome outcome;
    uint32_t retry_after_s;
};

struct intake_listener {
    void (*on_delta)(void *context, const struct turn_delta *delta); /* if it streams */
    void (*on_result)(void *context, const struct intake_result *result);
    void *context;
};

struct intake;

struct intake *intake_new(struct gateway *gateway);
/* The dispatcher must be gone. Accepts NULL. */
void intake_free(struct intake *intake);

/* Runs the messages that an earlier run stored and did not answer. */
MUST_USE bool intake_recover(struct intake *intake, struct error *error);

/* Copies the message. Calls on_result once, perhaps before it returns. */
void intake_submit(struct intake *intake, const struct inbound *message,
                   const struct intake_listener *listener);

#endif
