#include "engine/worker/recap.h"

#include "engine/store/store.h"

#include <stdlib.h>

#define RECAP_BYTES (256 * KIB)

struct recap {
    struct arena arena;
    struct worker *worker;
    uint64_t job;
    struct store_query query;
};

static void on_loaded(void *context, const struct error *error)
{
    struct recap *recap = context;
    struct job_result result = {.job = recap->job};
    if (error) {
        result.outcome = OUTCOME_STORE_FAILED;
        result.text = str_from(error->message);
    }
    VEC_EACH (message, &recap->query.found) {
        if (message->role == ROLE_USER || message_is_reply(message))
            *VEC_PUSH(&recap->arena, &result.history) =
                (struct utterance){message->role == ROLE_ASSISTANT, message->text};
    }
    LINK_SEND(recap->worker->gateway, job_result, &result);
    arena_release(&recap->arena);
    free(recap);
}

void recap_start(struct worker *worker, const struct history_request *request)
{
    struct recap *recap = NEW(struct recap);
    recap->worker = worker;
    recap->job = request->job;
    recap->query.session = arena_copy(&recap->arena, request->session);
    recap->query.max_bytes = RECAP_BYTES;
    recap->query.arena = &recap->arena;
    store_load(worker->store, &recap->query, on_loaded, recap);
}
