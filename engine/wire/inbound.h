/* What comes in, before it is admitted and routed. Every channel, the bridge and WebChat hand the
 * gateway this one type. It is always a message. */
#ifndef OCL_WIRE_INBOUND_H
#define OCL_WIRE_INBOUND_H

#include "engine/wire/delivery.h"
#include "engine/wire/protocol.h"
#include "stdlib/artifact/admission.h"

/* A file that came with a message and has not been fetched. */
struct attachment {
    struct str name;
    struct str media_type; /* as the sender claims; may be empty */
    uint64_t size;         /* 0 if unknown */
    struct str reference;  /* for the channel's request_file; empty if it cannot be fetched */
};

struct attachments {
    VEC_FIELDS(struct attachment);
};

struct inbound {
    struct route_input where;
    struct str thread;  /* if set, the session key gains ":thread:" and this */
    bool must_be_alone; /* the peer gets a session of its own, whatever dmScope says */
    struct sender sender;
    struct str sender_name;
    /* Whoever brought the message may be believed about its sender, so that one whom the config
     * lists gets a trusted turn. */
    bool sender_verified;
    bool from_bot;
    bool bots_allowed;
    struct str id; /* unique for the channel, account and peer; may be empty */
    struct str text;
    enum streaming streaming;
    struct destination reply_to; /* these two only from a channel */
    struct attachments attachments;
};

#endif
