/* What a failed call to a model means. It is judged by the status and the error object alone, never
 * by what the model wrote. */
#ifndef OCL_PROVIDER_FAILURE_H
#define OCL_PROVIDER_FAILURE_H

#include "stdlib/base/vec.h"

struct json_object;

enum failure_kind {
    FAILURE_NONE,
    FAILURE_PASSING,      /* worth another try */
    FAILURE_RATE_LIMITED, /* the same, after a wait */
    FAILURE_SILENT,       /* it timed out */
    FAILURE_OVERFLOW,     /* the prompt does not fit */
    FAILURE_REFUSED,      /* the same request would fail again */
    FAILURE_UNUSABLE,     /* no call was made: a key is missing, or we do not speak the API */
};

struct failure {
    enum failure_kind kind;
    struct str cause; /* for the operator; holds no secret */
    int64_t retry_after_ms;
};

/* body is the parsed error answer or error event, or NULL. status is 200 for an event. */
struct failure failure_from_error(struct arena *arena, long status, struct json_object *body,
                                  const struct strs *secrets);

#endif
