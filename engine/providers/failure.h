/* What a failed call to a model means. It is judged by the status and the error object alone, never
 * by what the model wrote. */
#ifndef OCL_PROVIDERS_FAILURE_H
#define OCL_PROVIDERS_FAILURE_H

#include "stdlib/base/vec.h"

struct json_object;

enum failure_kind {
    FAILURE_NONE,
    /* Waiting may cure these. */
    FAILURE_OUTAGE, /* the provider is overloaded or out of reach */
    FAILURE_RATE_LIMITED,
    FAILURE_SILENT,       /* it timed out */
    FAILURE_SERVER_ERROR, /* an outage too, or else something about this request */
    /* The same request would fail again. */
    FAILURE_OVERFLOW, /* the prompt does not fit */
    FAILURE_NO_CREDIT,
    FAILURE_BAD_KEY,
    FAILURE_FILTERED, /* the model refused, or a filter did */
    FAILURE_EMPTY,    /* its answer was of no use */
    FAILURE_REJECTED, /* for any other reason */
    FAILURE_UNUSABLE, /* no call was made: a key is missing, or we do not speak the API */
};

struct failure {
    enum failure_kind kind;
    long status;      /* 0 unless the provider answered with an error */
    struct str cause; /* for the operator; holds no secret */
    int64_t retry_after_ms;
    uint32_t lower_cap; /* if not 0, the request may pass with this cap on its answer */
};

static inline bool failure_may_pass(const struct failure *failure)
{
    return failure->kind >= FAILURE_OUTAGE && failure->kind <= FAILURE_SERVER_ERROR;
}

/* Whether another key might do. */
static inline bool failure_is_of_key(const struct failure *failure)
{
    return failure->kind == FAILURE_RATE_LIMITED || failure->kind == FAILURE_NO_CREDIT ||
           failure->kind == FAILURE_BAD_KEY;
}

/* What was sent. */
struct failed_request {
    const struct strs *secrets;
    uint32_t cap;
    size_t bytes;
};

/* Of an error answer, whose body need not be JSON, and of an error inside a stream. */
struct failure failure_from_answer(struct arena *arena, long status, struct str body,
                                   const struct failed_request *request);
struct failure failure_from_event(struct arena *arena, struct json_object *event,
                                  const struct failed_request *request);

/* Whether its cause has one of these phrases, in any case. They are separated by "|". */
bool failure_mentions(const struct failure *failure, const char *phrases);

#endif
