/* What doctor --live may spend, and what it did. */
#ifndef OCL_CLI_DOCTOR_BILL_H
#define OCL_CLI_DOCTOR_BILL_H

#include "engine/wire/protocol.h"
#include "stdlib/artifact/model.h"

struct cost {
    uint64_t calls;
    uint64_t tokens;
    uint64_t microdollars; /* for those whose price is known */
};

struct bill {
    struct cost expected; /* neither this nor most counts a call that is refused, and so is free */
    struct cost most;
    struct cost spent;    /* as the providers report it, which is not by calls */
    struct strs unpriced; /* the models whose price is not known */
};

/* Rounds the money up. */
void cost_add(struct cost *cost, const struct model_prices *prices, struct usage usage);

/* Borrows the name. */
void bill_add_unpriced(struct bill *bill, struct arena *arena, struct str model);

/* Each appends a line. */
void bill_tell_forecast(struct buf *out, const struct bill *bill);
void bill_tell_spent(struct buf *out, const struct bill *bill);

void bill_put_json(struct buf *out, const char *key, const struct bill *bill);

#endif
