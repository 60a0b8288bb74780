/* The live cells of a decision table (see table.h): those that win some message.
 *
 * Routing is monotonic: taking a fact from a message never lets another row match it. So if a cell
 * wins any message it wins its least one, which has its facts and no others; and if some message is
 * won by two cells, one in each of two tables, then so is the least message of the pair. */
#ifndef OCL_DIFF_LIVE_CELLS_H
#define OCL_DIFF_LIVE_CELLS_H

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

/* What becomes of the messages that a cell wins. */
struct outcome {
    uint32_t agent;
    uint32_t scope; /* of the session; 0 for the main one */
    uint32_t trusted;
};

static inline bool outcome_eq(struct outcome a, struct outcome b)
{
    return a.agent == b.agent && a.scope == b.scope && a.trusted == b.trusted;
}

struct live_cell {
    struct str channel;
    struct str facts[FACT_COUNT];
    unsigned asked; /* the facts that it has */
    uint32_t row;   /* NO_ROW for the fallback */
    enum tier tier;
    struct outcome outcome;
    uint32_t position;             /* the lower wins */
    struct live_cell *counterpart; /* the one that asks the same in the other table */
    bool reordered;                /* of two paired cells that swap places, at least one is */
};

/* Names that neither table knows, to stand for all such. */
struct unnamed {
    struct str channel;
    struct str account;
    struct str peer;
};

/* Set the first three members and leave the rest zero. */
struct live_cells {
    const struct artifact *artifact;
    const struct unnamed *unnamed;
    enum peer_kind kind; /* of the messages; PEER_GROUP stands for both kinds of room */
    struct arena arena;
    VEC(struct live_cell *) all; /* the strongest first */
    struct map by_facts;
    struct rival_index *indexes[FACT_BIT(FACT_ROLE)]; /* each is made on first use */
};

struct rows {
    VEC_FIELDS(struct row);
};

/* Takes the table's rows, and a cell for the fallback on each of the channels. */
void live_cells_collect(struct live_cells *cells, const struct rows *rows,
                        const struct strs *channels);
/* Sets counterpart and reordered. */
void live_cells_pair(struct live_cells *before, struct live_cells *after);
void live_cells_release(struct live_cells *cells);

struct outcome live_cells_outcome(const struct live_cells *cells, uint32_t row);

/* Adds a cell's facts to a message, whose roles must have room for one more. */
void live_cell_apply(const struct live_cell *cell, struct route_input *message, bool as_parent);

/* A message of the cells' kind with no facts yet, or one with an unnamed value for each that it
 * must have and still lacks. */
struct route_input live_cells_blank_message(const struct live_cells *cells, struct str channel,
                                            struct str roles[static 2]);
struct route_input live_cells_complete(const struct live_cells *cells, struct route_input message);

/* What becomes of some rivals in the other table. */
struct counterparts {
    uint32_t last;   /* the greatest position among their counterparts */
    bool lacks_some; /* one has no counterpart */
};

/* A list that can be searched by its items' counterparts: spans[i] sums up those of the items from
 * i on, as many as the lowest set bit of i says, and spans[0] those of all. */
struct counterpart_index {
    VEC(struct counterparts) spans;
};

/* The first item from this one on that may have a rival whose counterpart does not beat the cell,
 * or one past the end. Rivals that have no counterpart count only if the cell has none. */
uint32_t counterpart_index_next(const struct counterpart_index *index, uint32_t from,
                                const struct live_cell *cell);

/* Rivals with one outcome. */
struct rival_group {
    VEC(const struct live_cell *) cells; /* the strongest first */
    struct counterpart_index counterparts;
    uint32_t position; /* in its set */
};

/* Cells that can each share a message with some other cell. */
struct rivals {
    enum tier tier;
    unsigned homes;                   /* which of HOME_FACTS they have */
    VEC(struct rival_group *) groups; /* in the order of their first cells */
    struct counterpart_index counterparts;
};

struct rival_sets {
    VEC_FIELDS(const struct rivals *);
};

/* The cells that contradict none of these facts of a cell. Valid until the next call for the
 * same facts. Does not scan. */
const struct rival_sets *live_cells_rivals(struct live_cells *cells, const struct live_cell *cell,
                                           unsigned facts);

#endif
