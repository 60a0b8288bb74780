/* Finds out for the doctor whether an MCP server starts and lists its tools. */
#ifndef OCL_WORKER_MCP_PROBE_H
#define OCL_WORKER_MCP_PROBE_H

#include "engine/worker/worker.h"

/* Answers with a job_result, whose text says how it went. The server runs until the worker ends. */
void mcp_probe(struct worker *worker, const struct server_probe *request);

#endif
