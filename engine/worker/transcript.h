/* What the messages of one turn amount to. */
#ifndef OCL_WORKER_TRANSCRIPT_H
#define OCL_WORKER_TRANSCRIPT_H

#include "engine/wire/message.h"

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

/* Keeps their reasoning from being sent back to any model. Returns whether they had any. */
bool transcript_disown_reasoning(const struct messages *messages);

/* A turn that went on after later ones is stored in pieces. In this copy each is whole, and stands
 * where its last piece did. */
struct messages transcript_rejoined(struct arena *arena, const struct messages *stored);

/* Of a whole session, what a model saw at the end of one turn: the messages from the reset before
 * it. The turn is named by its key or by a call that it made. Empty if there is none. */
struct messages transcript_up_to(const struct messages *session, struct str name);

/* The reply that the last of these messages ends: its text, after any answer that the model wrote
 * before a call and did not repeat. */
struct str transcript_reply(struct arena *arena, const struct message *messages, size_t count);

#endif
