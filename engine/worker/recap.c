#include "engine/worker/recap.h"

#include "engine/sessions/store.h"
#include "engine/worker/transcript.h"

#include <stdlib.h>

#define RECAP_BYTES (256 * KIB)

struct recap {
    struct arena arena;
    struct worker *worker;
    uint64_t job;
    struct store_query query; /* only one of these two is used */
    struct store_listing listing;
};

static void on_found(void *context, const struct error *error)
{
    struct recap *recap = context;
    struct job_result result = {.job = recap->job};
    if (error) {
        result.outcome = OUTCOME_STORE_FAILED;
        result.text = str_from(error->message);
    }
    const struct messages *found = &recap->query.found;
    VEC_EACH (message, found) {
        struct utterance line = {message_is_reply(message), STR("")};
        if (line.from_agent)
            line.text =
                transcript_reply(&recap->arena, found->items, (size_t)(message - found->items) + 1);
        else if (message->role == ROLE_USER)
            line.text = message_text(message, &recap->arena);
        if (line.text.len || message->role == ROLE_USER)
            *VEC_PUSH(&recap->arena, &result.history) = line;
    }
    VEC_EACH (session, &recap->listing.found)
        *VEC_PUSH(&recap->arena, &result.sessions) =
            (struct session_row){session->session, session->active_ms};
    LINK_SEND(recap->worker->gateway, job_result, &result);
    arena_release(&recap->arena);
    free(recap);
}

static struct recap *recap_new(struct worker *worker, uint64_t job)
{
    struct recap *recap = NEW(struct recap);
    *recap = (struct recap){.worker = worker, .job = job};
    return recap;
}

void recap_start(struct worker *worker, const struct history_request *request)
{
    struct recap *recap = recap_new(worker, request->job);
    recap->query = (struct store_query){.session = arena_copy(&recap->arena, request->session),
                                        .max_bytes = RECAP_BYTES,
                                        .verbatim = true,
                                        .arena = &recap->arena};
    store_load(worker->store, &recap->query, on_found, recap);
}

void recap_list(struct worker *worker, const struct listing_request *request)
{
    struct recap *recap = recap_new(worker, request->job);
    recap->listing = (struct store_listing){.limit = STORE_LIST_MAX, .arena = &recap->arena};
    store_list(worker->store, &recap->listing, on_found, recap);
}
