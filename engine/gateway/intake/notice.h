/* What a chat is told in place of a reply. Only the owner learns the cause. */
#ifndef OCL_GATEWAY_INTAKE_NOTICE_H
#define OCL_GATEWAY_INTAKE_NOTICE_H

#include "engine/wire/protocol.h"

#define DELAY_NOTICE                                                                               \
    "I cannot reach my model just now. Your message is kept, and I will answer it when I can."

/* In the outbox, a notice has the key of its turn and one of these. */
#define APOLOGY_SUFFIX "-apology"
#define DELAY_SUFFIX "-delay"

/* The key without such an ending. */
struct str notice_turn(struct str key);

/* As Markdown. */
struct str notice_of_failure(struct arena *arena, const struct turn_request *turn,
                             enum outcome outcome, struct str cause);

#endif
