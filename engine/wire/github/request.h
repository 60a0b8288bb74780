/* What a worker may ask of GitHub: one of the operations of operations.def, and its values. */
#ifndef OCL_WIRE_GITHUB_REQUEST_H
#define OCL_WIRE_GITHUB_REQUEST_H

#include "engine/wire/protocol.h"

enum github_operation {
#define OPERATION(name, ...) GITHUB_##name,
#include "engine/wire/github/operations.def"
#undef OPERATION
};

struct github_request {
    enum github_operation operation;
    VEC(struct named_value) values; /* those that the operation does not take are ignored */
    struct strs labels;
    bool has_labels; /* an empty list removes them all */
};

struct github_reply {
    struct str json;
    bool has_next_page;
};

/* Indexed by the enum, and ends in NULL. */
extern const char *const github_operation_names[];

extern const struct record github_request_record;
extern const struct record github_reply_record;

#endif
