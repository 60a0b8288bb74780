/* Whether a sender may write to an agent at all, and whether the config vouches for them. This is
 * decided apart from routing: a binding admits nobody. */
#ifndef OCL_ARTIFACT_ADMISSION_H
#define OCL_ARTIFACT_ADMISSION_H

#include "stdlib/artifact/router.h"

struct sender {
    struct str id;
    bool mentioned; /* the message addresses the bot */
    bool paired;    /* the operator approved this sender earlier */
    bool bridged;   /* the message was posted to /v1/inbound */
};

enum admission_verdict {
    ADMISSION_DROP,
    ADMISSION_PAIR, /* not yet: the sender may ask for a pairing code */
    ADMISSION_ADMIT,
};

struct admission {
    enum admission_verdict verdict;
    const char *reason; /* static text that names the setting responsible */
    bool listed;        /* an owner, or named by id in allowFrom, writing in a direct chat */
    struct strs withheld_tools; /* by the room's or the sender's tool policy */
    struct str room_prompt;     /* the room's own system prompt */
};

/* Where the config does not list a channel, the engine's own bot for it has the default policy, and
 * a bridge has none. The result borrows from the artifact. */
struct admission admission_decide(const struct artifact *artifact, const struct route_input *input,
                                  const struct sender *sender);

/* The further tools that tools.toolsBySender, the agent's or the global one, keeps from a sender.
 */
struct strs admission_sender_withheld(const struct artifact *artifact, uint32_t agent,
                                      const struct route_input *input, const struct sender *sender);

#endif
