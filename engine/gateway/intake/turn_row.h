/* A row of "turns list", from either inbox. */
#ifndef OCL_GATEWAY_INTAKE_TURN_ROW_H
#define OCL_GATEWAY_INTAKE_TURN_ROW_H

#include "engine/wire/protocol.h"

struct turn_row {
    struct str turn;
    struct str agent;
    struct str session;
    struct str node; /* that runs it, in a cluster */
    int64_t since_ms;
    bool runs;
    bool is_suspended;
    enum outcome halt; /* as in struct job */
};

/* Writes an item of a JSON array. */
void turn_row_put(struct buf *json, const struct turn_row *row);

#endif
