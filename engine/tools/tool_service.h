/* For a tool whose work the gateway does (engine/gateway/services/service.h). */
#ifndef OCL_TOOLS_TOOL_SERVICE_H
#define OCL_TOOLS_TOOL_SERVICE_H

#include "engine/tools/tool.h"
#include "engine/wire/service_client.h"

/* Sends the request. A refusal fails the run. Any other reply goes to replied, which gets the run
 * as its context and must end it, or is the result if replied is NULL. */
void tool_call_service(struct tool_run *run, const char *service, const struct record *record,
                       const void *request, service_replied *replied);

#endif
