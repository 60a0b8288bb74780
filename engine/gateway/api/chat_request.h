/* Reads the body of a request for a chat completion into a turn. */
#ifndef OCL_GATEWAY_API_CHAT_REQUEST_H
#define OCL_GATEWAY_API_CHAT_REQUEST_H

#include "engine/wire/protocol.h"
#include "stdlib/base/json_reader.h"

/* Its messages and its tools: see dialogue.h. All is copied into the arena. */
MUST_USE bool chat_request_read(struct json_object *body, struct arena *arena,
                                struct turn_request *turn, struct error *error);

#endif
