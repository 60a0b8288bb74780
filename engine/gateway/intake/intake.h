/* The one way in for every routed message, whatever brought it: admit, drop a repeat, route, limit
 * and store. Each message leaves one log line that says what became of it. */
#ifndef OCL_GATEWAY_INTAKE_INTAKE_H
#define OCL_GATEWAY_INTAKE_INTAKE_H

#include "engine/gateway/runtime/runtime.h"
#include "engine/wire/delivery.h"
#include "engine/wire/inbound.h"
#include "engine/wire/protocol.h"
#include "stdlib/artifact/admission.h"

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

/* What became of messages, for metrics. */
enum intake_fate { FATE_ROUTED, FATE_REPEATED, FATE_DROPPED, FATE_COUNT };

struct intake;

struct intake_parts {
    struct runtime *runtime;
    const struct dispatcher *dispatcher;
    struct pairings *pairings;
    struct inbox *inbox;
    struct outbox *outbox;
};

struct intake *intake_new(struct intake_parts parts);
/* Accepts NULL. */
void intake_free(struct intake *intake);
uint64_t intake_count(const struct intake *intake, enum intake_fate fate);

struct str intake_session_key(struct arena *arena, const struct route *route,
                              const struct inbound *message);

/* For a caller who waits for the reply. Copies the message. Calls on_result once, perhaps before it
 * returns. */
void intake_submit(struct intake *intake, const struct inbound *message,
                   const struct intake_listener *listener);

/* For a channel, whose reply goes to the outbox. Copies the message. Calls back once, from the
 * loop: safe means that it is on disk, or was dropped on purpose. */
void intake_receive(void *intake, const struct inbound *message,
                    void (*stored)(void *context, bool safe), void *context);

#endif
