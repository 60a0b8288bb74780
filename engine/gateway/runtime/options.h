/* How the engine was started. */
#ifndef OCL_GATEWAY_RUNTIME_OPTIONS_H
#define OCL_GATEWAY_RUNTIME_OPTIONS_H

#include "engine/os/log.h"

enum { HOST_MAX_BYTES = 256 };

struct options {
    char **operands;
    size_t operand_count;
    const char *artifact;             /* the last operand, or NULL */
    const char *state_dir;            /* or NULL */
    const char *node;                 /* its name in a cluster, or NULL */
    char listen_host[HOST_MAX_BYTES]; /* or empty, to listen where the config says */
    uint32_t listen_port;
    enum log_format log_format;
    bool json;
    bool live;
    bool offline;
    bool without_landlock;
    bool help;
    bool version;
};

#endif
