/* The Docker Engine API, over the daemon's Unix socket. Every call blocks. */
#ifndef OCL_KEEPER_DOCKER_API_H
#define OCL_KEEPER_DOCKER_API_H

#include "stdlib/base/arena.h"
#include "stdlib/base/buf.h"
#include "stdlib/base/json_reader.h"

enum {
    DOCKER_OK = 200,
    DOCKER_CREATED = 201,
    DOCKER_NO_CONTENT = 204,
    DOCKER_NOT_MODIFIED = 304,
    DOCKER_NOT_FOUND = 404,
};

struct docker {
    struct arena *arena;
    const char *socket;
    struct str version; /* "/v1.NN" */
    struct error *error;
    /* Of the last call. */
    struct buf body;
    struct json_object *json; /* NULL unless the body is one JSON value */
};

/* host is as in DOCKER_HOST. Agrees on a version. Later failures are reported in error too. */
MUST_USE bool docker_connect(struct docker *docker, struct str host, struct arena *arena,
                             struct error *error);
void docker_release(struct docker *docker);

/* The format gives the path. Returns the HTTP status, or 0 if there was no answer. The error is set
 * unless it is a success. */
long docker_call(struct docker *docker, const char *method, struct str json, const char *format,
                 ...) PRINTF_LIKE(4);

/* Gives up once the descriptor cancel is readable. */
MUST_USE bool docker_pull(struct docker *docker, struct str image, int cancel);

/* Starts an exec. Returns a socket that takes its input and yields its frames, or -1. */
int docker_attach(struct docker *docker, struct str exec);

#endif
