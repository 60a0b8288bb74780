/* IANA time zones, from the system's tzdata. A name is NUL-terminated, and empty for the host's.
 *
 * The C library has one zone for the whole process, so other code that wants the host's local time
 * must call tzset() first, as POSIX asks anyway. */
#ifndef OCL_ARTIFACT_ZONE_H
#define OCL_ARTIFACT_ZONE_H

#include "stdlib/base/arena.h"

/* Where the zones are: $TZDIR, or the usual place. */
const char *zone_folder(void);

/* The C library takes an unknown name for UTC without a word, so check it first. */
bool zone_exists(struct str name);

/* The zone's present rule as a value for TZ that needs no tzdata, such as
 * "CET-1CEST,M3.5.0,M10.5.0/3". The name may also be a file's path. Empty if there is no such file,
 * or it has no rule. */
struct str zone_rule(struct arena *arena, struct str name);

/* Chooses the zone for the calls below. */
void zone_select(struct str name);

/* Seconds east of UTC. */
int64_t zone_offset(int64_t instant);

/* When the clocks first show a local time, which is given in seconds as if the zone were UTC. False
 * if they skip it. */
bool zone_first_instant(int64_t local, int64_t *instant);

#endif
