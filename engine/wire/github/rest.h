/* Turns a worker's request into a call of GitHub's REST API. Whatever the values hold, the call is
 * that of the operation which was named. */
#ifndef OCL_WIRE_GITHUB_REST_H
#define OCL_WIRE_GITHUB_REST_H

#include "engine/wire/github/request.h"
#include "stdlib/base/error.h"

struct rest_call {
    const char *method;
    struct str path; /* with the query */
    struct str body; /* zero for a GET */
};

bool rest_writes(enum github_operation operation);

/* The error is for the model to read. */
MUST_USE bool rest_prepare(struct arena *arena, const struct github_request *request,
                           struct rest_call *call, struct error *error);

#endif
