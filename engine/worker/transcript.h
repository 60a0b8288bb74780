/* What the messages of one turn amount to. */
#ifndef OCL_WORKER_TRANSCRIPT_H
#define OCL_WORKER_TRANSCRIPT_H

#include "engine/ipc/message.h"

/* The model's last message, if it makes calls and only results follow it. Otherwise NULL. */
const struct message *transcript_asker(const struct messages *turn);
/* Whether a call of that message has its result. */
bool transcript_has_result(const struct messages *turn, const struct part *call);

/* The result for a call that has none. It may have run, so it is never made again. */
struct message transcript_lost_result(struct arena *arena, const struct part *call);

/* A copy as providers demand it: each call is followed by one result, in the calls' order, and no
 * result is without its call. */
struct messages transcript_paired(struct arena *arena, const struct message *messages,
                                  size_t count);

/* The reply that the last of these messages ends: its text, after any answer that the model wrote
 * before a call and did not repeat. */
struct str transcript_reply(struct arena *arena, const struct message *messages, size_t count);

#endif
