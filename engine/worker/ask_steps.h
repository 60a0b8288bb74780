/* The steps of an ask, for the files that share them. Each ends by taking another. */
#ifndef OCL_WORKER_ASK_STEPS_H
#define OCL_WORKER_ASK_STEPS_H

#include "engine/worker/ask.h"

/* ask.c */

void ask_call_model(struct ask *ask);
/* This model has failed, so the next is tried if there is one. */
void ask_move_on(struct ask *ask, const struct failure *failure);
void ask_fail(struct ask *ask, enum outcome outcome, struct str cause);

/* For a call to the present model, with the key whose turn it is. */
struct completion_order ask_order(struct ask *ask,
                                  void (*on_done)(void *ask, const struct answer *answer,
                                                  const struct failure *failure));
void ask_count_call(struct ask *ask, const struct answer *answer);
/* The turn's messages, less the reset that may open them. */
struct messages ask_turn(const struct ask *ask);

/* ask_history.c */

/* Goes on with ask_call_model() once the ask has a history for its model. */
void ask_prepare_history(struct ask *ask);
/* Returns whether it had to start on making room for this request, and then goes on likewise. */
bool ask_make_room(struct ask *ask, struct model_request request, struct arena *arena);

/* ask_remedy.c */

/* Returns whether it changed something that may help, and then goes on with the same model. */
bool ask_remedy(struct ask *ask, const struct failure *failure);
/* The model has answered. */
void ask_learn_from_answer(struct ask *ask);

#endif
