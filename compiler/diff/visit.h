/* Tries the senders of one place on both artifacts, and records who gains or loses them. */
#ifndef OCL_DIFF_VISIT_H
#define OCL_DIFF_VISIT_H

#include "compiler/diff/diff.h"
#include "stdlib/artifact/access.h"

struct places {
    VEC_FIELDS(struct route_input);
};

/* An account on a channel. */
struct visited_bot {
    struct str channel;
    struct str account;
    bool exists[SIDE_COUNT];
    const struct access_account *policies[SIDE_COUNT]; /* NULL where there is none */
    bool admits_differently;
};

/* Set diff, leave the rest zero and call visits_begin(). */
struct visits {
    struct diff *diff;
    struct arena arena;
    struct str unnamed;     /* an id that neither artifact has */
    struct map places;      /* those already tried */
    struct places *changes; /* if set, collects where the two policies treat a sender differently */
    uint64_t tries;         /* those left, which begin in proportion to the artifacts */
    struct map samples;     /* by pair of lists */
};

void visits_begin(struct visits *visits);
void visits_release(struct visits *visits);

/* Takes one try. If none is left, the diff is marked incomplete. */
bool visits_go_on(struct visits *visits);

/* The place's channel and account are the bot's; an empty id stands for any other. */
void visit_place(struct visits *visits, const struct visited_bot *bot, struct route_input place);

/* The rule under a key of a list of places, or NULL. */
const struct access_rule *visit_rule(const struct artifact *artifact, uint32_t places,
                                     struct str key);

/* The id by which a policy with this layout first looks a place up. */
struct str *visit_outer_place(struct route_input *place, enum access_layout layout);

/* The id in "channel:id" or ":id". Empty if the key is for another channel. */
struct str visit_sender_on(struct str channel, struct str key);

#endif
