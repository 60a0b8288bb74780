/* A decision table as claims: one for each cell (see table.h) that wins some message.
 *
 * Routing is monotonic: taking a fact from a message never lets another row match it. So if a claim
 * wins any message it wins its least one, which has its facts and no others; and if some message is
 * won by two claims, one in each of two tables, then so is the least message of the pair. */
#ifndef OCL_DIFF_CLAIMS_H
#define OCL_DIFF_CLAIMS_H

#include "stdlib/artifact/table.h"
#include "stdlib/base/map.h"

/* A message has at most one of each, except roles. */
enum fact {
    FACT_ACCOUNT,
    FACT_PEER,
    FACT_NAME,
    FACT_GUILD,
    FACT_TEAM,
    FACT_TEAM_NAME,
    FACT_ROLE,
    FACT_COUNT,
};

#define FACT_BIT(fact) (1U << (fact))
#define HOME_FACTS (FACT_BIT(FACT_GUILD) | FACT_BIT(FACT_TEAM) | FACT_BIT(FACT_TEAM_NAME))
#define PLACE_FACTS (FACT_BIT(FACT_PEER) | FACT_BIT(FACT_NAME))

/* What becomes of the messages that a claim wins. */
struct outcome {
    uint32_t agent;
    uint32_t scope; /* of the session; 0 for the main one */
    uint32_t trusted;
};

static inline bool outcome_eq(struct outcome a, struct outcome b)
{
    return a.agent == b.agent && a.scope == b.scope && a.trusted == b.trusted;
}

struct claim {
    struct str channel;
    struct str facts[FACT_COUNT];
    unsigned asked; /* the facts that it has */
    uint32_t row;   /* NO_ROW for the fallback */
    enum tier tier;
    struct outcome outcome;
    uint32_t position;  /* the lower wins */
    struct claim *twin; /* the one that asks the same in the other table */
    bool reordered;     /* of two twinned claims that swap places, at least one is */
};

/* Names that neither table knows, to stand for all such. */
struct unnamed {
    struct str channel;
    struct str account;
    struct str peer;
};

/* Set the first three members and leave the rest zero. */
struct claims {
    const struct artifact *artifact;
    const struct unnamed *unnamed;
    enum peer_kind kind; /* of the messages; PEER_GROUP stands for both kinds of room */
    struct arena arena;
    VEC(struct claim *) all; /* the strongest first */
    struct map by_facts;
    struct rival_index *indexes[FACT_BIT(FACT_ROLE)]; /* each is made on first use */
};

struct rows {
    VEC_FIELDS(struct row);
};

/* Takes the table's rows, and a claim for the fallback on each of the channels. */
void claims_collect(struct claims *claims, const struct rows *rows, const struct strs *channels);
/* Sets twin and reordered. */
void claims_pair(struct claims *before, struct claims *after);
void claims_release(struct claims *claims);

struct outcome claims_outcome(const struct claims *claims, uint32_t row);

/* Adds a claim's facts to a message, whose roles must have room for one more. */
void claim_apply(const struct claim *claim, struct route_input *message, bool as_parent);

/* A message of the claims' kind with no facts yet, or one with an unnamed value for each that it
 * must have and still lacks. */
struct route_input claims_blank_message(const struct claims *claims, struct str channel,
                                        struct str roles[static 2]);
struct route_input claims_complete(const struct claims *claims, struct route_input message);

/* What becomes of some rivals in the other table. */
struct twins {
    uint32_t last;   /* the greatest position among their twins */
    bool lacks_some; /* one has no twin */
};

/* A list that can be searched by its items' twins: spans[i] sums up those of the items from i on,
 * as many as the lowest set bit of i says, and spans[0] those of all. */
struct twin_index {
    VEC(struct twins) spans;
};

/* The first item from this one on that may have a rival whose twin does not beat the claim, or one
 * past the end. Rivals that have no twin count only if the claim has none. */
uint32_t twin_index_next(const struct twin_index *index, uint32_t from, const struct claim *claim);

/* Rivals with one outcome. */
struct rival_group {
    VEC(const struct claim *) claims; /* the strongest first */
    struct twin_index twins;
    uint32_t position; /* in its set */
};

/* Claims that can each share a message with some other claim. */
struct rivals {
    enum tier tier;
    unsigned homes;                   /* which of HOME_FACTS they have */
    VEC(struct rival_group *) groups; /* in the order of their first claims */
    struct twin_index twins;
};

struct rival_sets {
    VEC_FIELDS(const struct rivals *);
};

/* The claims that contradict none of these facts of a claim. Valid until the next call for the
 * same facts. Does not scan. */
const struct rival_sets *claims_rivals(struct claims *claims, const struct claim *claim,
                                       unsigned facts);

#endif
