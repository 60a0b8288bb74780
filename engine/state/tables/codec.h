/* A row as it is stored: a key, and a JSON object. */
#ifndef OCL_STATE_TABLES_CODEC_H
#define OCL_STATE_TABLES_CODEC_H

#include "engine/state/tables/rows.h"

/* No key has this byte, so all that start with a prefix lie between it and the prefix with this. */
#define ROW_KEY_END "\xff"

/* The first fields of the key, at most all. Each is followed by "|", and has that, "%", NUL and
 * ROW_KEY_END written as %XX. */
struct str row_key(enum table table, const void *row, size_t fields, struct arena *arena);

struct str row_encode(enum table table, const void *row, struct arena *arena);
/* A field that is absent is zero, and one that is unknown is ignored, so a later release can add
 * fields. NULL if the row is damaged. */
void *row_decode(enum table table, struct str json, struct arena *arena);

/* The fields that a table's spec names. */
struct str row_text(enum table table, const void *row, const char *field);
uint64_t *row_counter(enum table table, void *row);

#endif
