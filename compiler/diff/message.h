/* Example messages, for people and for programs. */
#ifndef OCL_DIFF_MESSAGE_H
#define OCL_DIFF_MESSAGE_H

#include "stdlib/artifact/router.h"
#include "stdlib/base/map.h"

/* Writes the facts that are set, in the form that route --batch reads. */
void message_put_json(struct buf *out, const char *key, const struct route_input *message);

/* The facts that are set, such as "discord: room 7, server 1". Not escaped. */
struct str message_describe(struct arena *arena, const struct route_input *message);

/* The stem, with a number after it if that is what it takes to be no key of the map. */
struct str message_unused_name(struct arena *arena, const struct map *used, const char *stem);

/* Appends bytes that are the same only for the same message. */
void message_add_key(struct buf *key, const struct route_input *message);

#endif
