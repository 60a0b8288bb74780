/* A routed message, and the form in which it is stored. */
#ifndef OCL_GATEWAY_INTAKE_INBOX_ENTRY_H
#define OCL_GATEWAY_INTAKE_INBOX_ENTRY_H

#include "engine/wire/delivery.h"
#include "engine/wire/inbound.h"
#include "engine/wire/protocol.h"
#include "stdlib/base/json_reader.h"

struct inbox_entry {
    uint64_t row;
    struct str event;  /* what makes a repeat a repeat; may be empty */
    struct str sender; /* whose share of the queue it takes */
    struct str agent;
    struct str matched_by;
    struct turn_request request;
    struct destination origin; /* where its reply goes, unless a caller waits for it */
    struct attachments attachments;
    struct str reply;
    enum outcome halt; /* as in struct job */
};

/* For copying one. Of the request it has only what a message can set. */
extern const struct record inbox_entry_record;

/* The JSON lacks what an inbox keeps beside it, such as the event, the agent and the session. */
void inbox_entry_encode(struct buf *out, const struct inbox_entry *entry);
/* The entry borrows from the JSON. */
void inbox_entry_decode(struct inbox_entry *entry, struct json_object *json, struct arena *arena);

#endif
