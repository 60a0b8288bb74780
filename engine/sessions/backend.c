#include "engine/sessions/backend.h"

#include <inttypes.h>
#include <stdlib.h>

struct errand *errand_new(backend_done *done, void *context)
{
    struct errand *errand = NEW(struct errand);
    errand->done = done;
    errand->context = context;
    return errand;
}

void errand_end(struct errand *errand)
{
    errand->done(errand->context, errand->failed ? NULL : &errand->answer,
                 errand->failed ? &errand->error : NULL);
    arena_release(&errand->arena);
    free(errand);
}

static void on_due(UNUSED int fd, UNUSED short what, void *errand)
{
    errand_end(errand);
}

void errand_end_soon(struct errand *errand, struct event_base *loop)
{
    event_base_once(loop, -1, EV_TIMEOUT, on_due, errand, NULL);
}

bool backend_check_version(const char *what, int64_t version, int newest, struct error *error)
{
    if (version > newest)
        return error_set(
            error, "%s has format version %" PRId64 ", from a newer release; this one reads %d",
            what, version, newest);
    return version >= 1 || error_set(error, "%s has no format version", what);
}
