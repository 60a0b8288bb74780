/* The members of a JSON object under construction, in which no key can stand twice. */
#ifndef OCL_LOWER_MODEL_MEMBERS_H
#define OCL_LOWER_MODEL_MEMBERS_H

#include "stdlib/base/vec.h"

struct member {
    struct str key;
    struct str json;
};

/* The zero value is empty. */
struct members {
    VEC_FIELDS(struct member);
};

/* Adds or replaces. Both texts are borrowed. */
void members_set(struct arena *arena, struct members *members, struct str key, struct str json);
void members_remove(struct members *members, struct str key);

/* Without braces. */
struct str members_json(struct arena *arena, const struct members *members);

#endif
