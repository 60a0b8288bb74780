/* In the OpenAI-compatible API, a model names an agent. */
#ifndef OCL_GATEWAY_API_MODELS_H
#define OCL_GATEWAY_API_MODELS_H

#include "stdlib/artifact/artifact.h"

/* Takes "openclaw/ID", "openclaw:ID" or "agent:ID", and for the default agent "openclaw",
 * "openclaw/default" or nothing. NO_AGENT, with the error set, if it names none. */
uint32_t models_find_agent(const struct artifact *artifact, struct str model, struct error *error);

#endif
