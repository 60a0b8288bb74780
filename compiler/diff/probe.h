/* Tries the senders of one place on both artifacts, and records who gains or loses them. */
#ifndef OCL_DIFF_PROBE_H
#define OCL_DIFF_PROBE_H

#include "compiler/diff/diff.h"
#include "stdlib/artifact/access.h"

struct places {
    VEC_FIELDS(struct route_input);
};

/* An account on a channel. */
struct probed_bot {
    struct str channel;
    struct str account;
    bool exists[SIDE_COUNT];
    const struct access_account *policies[SIDE_COUNT]; /* NULL where there is none */
    bool admits_differently;
};

/* Set diff, leave the rest zero and call probes_begin(). */
struct probes {
    struct diff *diff;
    struct arena arena;
    struct str unnamed;     /* an id that neither artifact has */
    struct map places;      /* those already tried */
    struct places *changes; /* if set, collects where the two policies treat a sender differently */
    uint64_t tries;         /* those left, which begin in proportion to the artifacts */
    struct map samples;     /* by pair of lists */
};

void probes_begin(struct probes *probes);
void probes_release(struct probes *probes);

/* Takes one try. If none is left, the diff is marked incomplete. */
bool probes_go_on(struct probes *probes);

/* The place's channel and account are the bot's; an empty id stands for any other. */
void probe_place(struct probes *probes, const struct probed_bot *bot, struct route_input place);

/* The rule under a key of a list of places, or NULL. */
const struct access_rule *probe_rule(const struct artifact *artifact, uint32_t places,
                                     struct str key);

/* The id by which a policy with this layout first looks a place up. */
struct str *probe_outer_place(struct route_input *place, enum access_layout layout);

/* The id in "channel:id" or ":id". Empty if the key is for another channel. */
struct str probe_sender_on(struct str channel, struct str key);

#endif
