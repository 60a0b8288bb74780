#include "engine/gateway/dispatch/job.h"

#include "stdlib/base/alloc.h"

#include <stdlib.h>

/* So that tiny messages cannot queue without end. */
#define JOB_OVERHEAD_BYTES (2 * KIB)

size_t job_bytes(const struct turn_request *request)
{
    size_t bytes = JOB_OVERHEAD_BYTES + request->text.len + request->extra_prompt.len;
    bytes += parts_bytes(&request->files);
    VEC_EACH (message, &request->opening)
        bytes += parts_bytes(&message->parts);
    VEC_EACH (message, &request->steps)
        bytes += parts_bytes(&message->parts);
    VEC_EACH (tool, &request->client_tools)
        bytes += tool->description.len + tool->parameters.len;
    return bytes;
}

struct str job_askers_with(struct arena *arena, const struct job *job)
{
    return ARENA_CONCAT(arena, job->askers, job->request.turn, STR("\n"));
}

bool job_descends_from(const struct job *job, struct str turn)
{
    for (struct str rest = job->askers, asker; rest.len;) {
        str_cut(rest, '\n', &asker, &rest);
        if (str_eq(asker, turn))
            return true;
    }
    return false;
}

void job_join_chain(struct job *job)
{
    if (!job->chain)
        job->chain = NEW(struct job_chain);
    job->chain->jobs++;
}

void job_leave_chain(struct job *job)
{
    if (--job->chain->jobs == 0)
        free(job->chain);
    job->chain = NULL;
}
