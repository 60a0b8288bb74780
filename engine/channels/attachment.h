/* A file that came with a message and has not been fetched. */
#ifndef OCL_CHANNELS_ATTACHMENT_H
#define OCL_CHANNELS_ATTACHMENT_H

#include "stdlib/base/vec.h"

struct attachment {
    struct str name;
    struct str media_type; /* as the sender claims; may be empty */
    uint64_t size;         /* 0 if unknown */
    struct str reference;  /* for the channel's request_file; empty if it cannot be fetched */
};

struct attachments {
    VEC_FIELDS(struct attachment);
};

#endif
