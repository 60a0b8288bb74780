/* Notices a model that goes round in circles: it makes the calls that it has just made, or goes
 * back and forth between two sets of them. The zero value is ready for use. */
#ifndef OCL_WORKER_REPETITION_H
#define OCL_WORKER_REPETITION_H

#include "engine/wire/message.h"

struct repetition {
    struct round_digest {
        uint64_t calls;
        uint64_t results;
    } recent[2];
    unsigned score;
};

enum repetition_verdict { REPETITION_NONE, REPETITION_WARN, REPETITION_STOP };

/* Takes a round that has ended. One that took long was waiting for something, and is not counted.
 */
enum repetition_verdict repetition_judge(struct repetition *repetition, const struct parts *calls,
                                         const struct messages *results, int64_t took_ms);

#endif
