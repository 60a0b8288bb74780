/* The service "notes": a worker's way to its own agent's notes in a cluster. The worker checks an
 * order as it does on a single node. Whose memory it is, and who wrote a note, come from the job.
 */
#include "engine/gateway/services/memory/cluster_notes.h"
#include "engine/gateway/services/service.h"
#include "engine/memory/order.h"

static void on_page(void *call, struct str page, const struct error *error)
{
    if (error)
        service_fail(call, "%s", error->message);
    else
        service_succeed(call, page);
}

static void abandon(struct service_call *call)
{
    struct note_source *source = call->state;
    source->cancel(source);
}

static bool is_sound(const struct note *note)
{
    return (!note->path.len || str_starts_with(note->path, STR(OWN_NOTE_PREFIX))) &&
           size_max(note->text.len, size_max(note->path.len, note->scope.len)) <= NOTE_MAX_BYTES;
}

static void serve(struct service_call *call, const struct job *job, const void *request)
{
    struct note_query query = *(const struct note_query *)request;
    if (!call->runtime->cluster || !is_sound(&query.change)) {
        service_fail(call, "the gateway cannot keep this note");
        return;
    }
    query.change.author = job->agent;
    query.change.session = job->request.session;
    query.change.by_guest = !job->request.trusted;
    struct note_source *source =
        cluster_notes_source(call->runtime->cluster, job->agent, job, &call->arena);
    source->replied = on_page;
    source->context = call;
    call->state = source;
    call->abandon = abandon;
    source->ask(source, &query);
}

const struct service notes_service = {"notes", &note_query_record, serve};
