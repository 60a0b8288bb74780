/* The tools that a client offers, and runs itself, in either of OpenAI's formats. */
#ifndef OCL_GATEWAY_API_CLIENT_TOOLS_H
#define OCL_GATEWAY_API_CLIENT_TOOLS_H

#include "engine/wire/protocol.h"
#include "stdlib/base/json_reader.h"

/* Copies the body's tools into the turn, as far as its tool_choice allows them. Some models refuse
 * a forced call, so a choice that demands one is added to the turn's extra prompt. */
MUST_USE bool client_tools_read(struct json_object *body, struct arena *arena,
                                struct turn_request *turn, struct error *error);

#endif
