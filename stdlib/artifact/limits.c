#include "stdlib/artifact/limits.h"

static const struct field fields[] = {
#define LIMIT(name, ...) FIELD(limits, name),
#include "stdlib/artifact/limits.def"
#undef LIMIT
};

const struct record limits_record = {sizeof(struct limits), fields, COUNT_OF(fields)};
