/* Reads the body of a request for a response into a turn. */
#ifndef OCL_GATEWAY_API_RESPONSES_REQUEST_H
#define OCL_GATEWAY_API_RESPONSES_REQUEST_H

#include "engine/wire/protocol.h"
#include "stdlib/base/json_reader.h"

/* Its input, instructions and tools: see dialogue.h. If it goes on from an earlier response, the
 * turn also gets that one's session. All is copied into the arena. */
MUST_USE bool responses_request_read(struct json_object *body, struct arena *arena,
                                     struct turn_request *turn, struct error *error);

#endif
