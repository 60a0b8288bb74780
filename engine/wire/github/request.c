#include "engine/wire/github/request.h"

const char *const github_operation_names[] = {
#define OPERATION(name, ...) #name,
#include "engine/wire/github/operations.def"
#undef OPERATION
    NULL,
};

RECORD(github_request, FIELD_ENUM(github_request, operation, github_operation_names),
       FIELD_LIST(github_request, values, named_value), FIELD(github_request, labels),
       FIELD(github_request, has_labels));
RECORD(github_reply, FIELD(github_reply, json), FIELD(github_reply, has_next_page));
