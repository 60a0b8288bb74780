/* ocl-engine doctor: whether this host can do what an artifact's manifests ask of it. It starts no
 * container and makes none of the agents' folders. Only with --live does it call a provider, a
 * channel or an MCP server. */
#ifndef OCL_CLI_DOCTOR_DOCTOR_H
#define OCL_CLI_DOCTOR_DOCTOR_H

#include "engine/gateway/runtime/options.h"

/* Prints its findings. Returns 0, 1 if any is a problem, or EX_CONFIG for a bad artifact. */
int doctor_run(const struct options *options);

#endif
