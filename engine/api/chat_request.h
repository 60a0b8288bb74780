/* Reads the messages of an OpenAI chat request into a turn. */
#ifndef OCL_API_CHAT_REQUEST_H
#define OCL_API_CHAT_REQUEST_H

#include "engine/ipc/protocol.h"
#include "stdlib/base/json_reader.h"

/* The user messages at the end become the turn's text and pictures, system messages its extra
 * prompt, and the rest its opening. All is copied into the arena. */
MUST_USE bool chat_request_read(struct json_object *body, struct arena *arena,
                                struct turn_request *turn, struct error *error);

#endif
