#include "engine/sandbox/request.h"

#include "engine/sandbox/layout.h"

static const char *const purpose_names[] = {"command", "skill",  "mcp-server",
                                            "browser", "filter", NULL};

RECORD(process_owner, FIELD(process_owner, session), FIELD(process_owner, trusted));
RECORD(process_request, FIELD_ENUM(process_request, purpose, purpose_names),
       FIELD_RECORD(process_request, caller, process_owner), FIELD(process_request, index),
       FIELD(process_request, text), FIELD(process_request, args), FIELD(process_request, workdir),
       FIELD_LIST(process_request, env, named_value), FIELD(process_request, timeout_ms));
