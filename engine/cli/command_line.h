/* ocl-engine's command line. */
#ifndef OCL_CLI_COMMAND_LINE_H
#define OCL_CLI_COMMAND_LINE_H

#include "engine/gateway/runtime/options.h"
#include "stdlib/base/error.h"

extern const char options_help[];

/* Borrows argv. */
MUST_USE bool options_parse(int argc, char **argv, struct options *options, struct error *error);

#endif
