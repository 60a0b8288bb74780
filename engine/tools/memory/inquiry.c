#include "engine/tools/memory/inquiry.h"

#include "engine/memory/stored.h"
#include "engine/os/paths.h"
#include "engine/wire/service_client.h"
#include "stdlib/base/json_writer.h"

static void cancel(struct tool_run *run)
{
    struct inquiry *inquiry = run->state;
    http_call_cancel(inquiry->embedding);
    memory_cancel(inquiry->own);
    if (inquiry->shared)
        service_client_cancel(run->host->services, inquiry->shared);
}

static void on_page(void *context, const struct service_reply *reply)
{
    struct inquiry *inquiry = context;
    struct error error;
    if (!reply->ok)
        error_format(&error, 0, "%.*s", STR_ARG(reply->payload));
    inquiry->source.replied(inquiry->source.context, reply->payload, reply->ok ? NULL : &error);
}

static void ask_for_page(struct note_source *source, const struct note_query *query)
{
    struct inquiry *inquiry = CONTAINER_OF(source, struct inquiry, source);
    const struct tool_run *run = inquiry->run;
    inquiry->page = service_client_call(run->host->services, run->turn->job, "notes",
                                        &note_query_record, query, on_page, inquiry);
}

static void cancel_page(struct note_source *source)
{
    struct inquiry *inquiry = CONTAINER_OF(source, struct inquiry, source);
    service_client_cancel(inquiry->run->host->services, inquiry->page);
}

struct inquiry *inquiry_new(struct tool_run *run, enum memory_action action,
                            void (*finish)(struct inquiry *inquiry))
{
    const struct tool_host *host = run->host;
    struct inquiry *inquiry = ARENA_NEW(&run->arena, struct inquiry);
    *inquiry = (struct inquiry){
        .run = run,
        .order.action = action,
        .embedder =
            embedder_make(&run->arena, &host->launch->manifest.memory.embeddings, host->secrets),
        .finish = finish,
        .source = {.ask = ask_for_page, .cancel = cancel_page},
    };
    run->state = inquiry;
    run->cancel = cancel;
    return inquiry;
}

static void end_if_answered(struct inquiry *inquiry)
{
    if (inquiry->own || inquiry->shared)
        return;
    if (inquiry->answers)
        inquiry->finish(inquiry);
    else
        tool_fail(inquiry->run, "%s", inquiry->failure.ptr);
}

static void take_answer(struct inquiry *inquiry, struct str encoded)
{
    struct arena *arena = &inquiry->run->arena;
    struct memory_answer answer;
    if (!record_decode(arena_copy(arena, encoded), &memory_answer_record, arena, &answer)) {
        inquiry->failure = STR("memory gave an answer that cannot be read");
        return;
    }
    VEC_EACH (hit, &answer.hits)
        *VEC_PUSH(arena, &inquiry->hits) = *hit;
    inquiry->incomplete = inquiry->incomplete || answer.incomplete;
    inquiry->answers++;
}

static void on_own_answer(void *context, const struct memory_answer *answer,
                          const struct error *error)
{
    struct inquiry *inquiry = context;
    inquiry->own = NULL;
    if (answer) {
        AUTO(buf_release) struct buf encoded = {0};
        record_encode(&encoded, &memory_answer_record, answer);
        take_answer(inquiry, buf_str(&encoded));
    } else {
        inquiry->failure = arena_copy(&inquiry->run->arena, str_from(error->message));
    }
    end_if_answered(inquiry);
}

static void on_shared_answer(void *context, const struct service_reply *reply)
{
    struct inquiry *inquiry = context;
    inquiry->shared = NULL;
    if (reply->ok)
        take_answer(inquiry, reply->payload);
    else
        inquiry->failure = arena_copy(&inquiry->run->arena, reply->payload);
    end_if_answered(inquiry);
}

/* A turn that a guest started, or that a room will read, has only its conversation's notes and the
 * knowledge. Its first writable scope is where its new notes go. */
static struct memory_caller memory_caller_of(struct tool_run *run)
{
    const struct turn_request *turn = run->turn;
    struct memory_caller caller = {
        .agent = run->host->launch->manifest.id, .session = turn->session, .guest = !turn->trusted};
    if (turn->trusted && !turn->to_room)
        strs_push(&run->arena, &caller.writable, STR(SCOPE_PRIVATE));
    strs_push(&run->arena, &caller.writable,
              arena_printf(&run->arena, "session %.*s", STR_ARG(turn->session)));
    VEC_EACH (scope, &caller.writable)
        strs_push(&run->arena, &caller.readable, *scope);
    strs_push(&run->arena, &caller.readable, STR(SCOPE_KNOWLEDGE));
    return caller;
}

static struct memory *own_memory(struct tool_run *run, struct error *error)
{
    struct tool_host *host = run->host;
    if (!host->memory) {
        struct memory_setup setup = {
            .loop = host->loop,
            .http = host->http,
            .folder = path_join(&run->arena, host->launch->layout.state_dir, STR(MEMORY_FOLDER)),
            .note_prefix = OWN_NOTE_PREFIX,
            .layout = &host->launch->layout,
        };
        host->memory = memory_open(&setup, error);
    }
    return host->memory;
}

static void ask_own(struct inquiry *inquiry)
{
    struct tool_run *run = inquiry->run;
    const struct launch *launch = run->host->launch;
    struct error error;
    struct memory *memory = own_memory(run, &error);
    if (!memory) {
        inquiry->failure = arena_copy(&run->arena, str_from(error.message));
        return;
    }
    struct indexer_plan plan = {
        .agent = launch->manifest.id,
        .embedder = inquiry->embedder,
        .timeout_ms = launch->limits.provider_timeout_ms,
        .backoff_ms = launch->limits.provider_backoff_ms,
    };
    struct memory_caller caller = memory_caller_of(run);
    struct memory_order order = inquiry->order;
    order.scope = caller.writable.items[0];
    inquiry->own =
        memory_serve(memory, &plan, &caller, &order, launch->clustered ? &inquiry->source : NULL,
                     on_own_answer, inquiry);
}

void inquiry_send(struct inquiry *inquiry, unsigned memories)
{
    struct tool_run *run = inquiry->run;
    if (memories & INQUIRY_OWN)
        ask_own(inquiry);
    if (memories & INQUIRY_SHARED)
        inquiry->shared =
            service_client_call(run->host->services, run->turn->job, "memory", &memory_order_record,
                                &inquiry->order, on_shared_answer, inquiry);
    end_if_answered(inquiry);
}

unsigned inquiry_memory_of(struct str path)
{
    return str_starts_with(path, STR(SHARED_NOTE_PREFIX)) ? INQUIRY_SHARED : INQUIRY_OWN;
}

void inquiry_put_hit(struct buf *json, const struct memory_hit *hit)
{
    json_open_object(json, NULL);
    json_put_str(json, "path", hit->path);
    if (inquiry_memory_of(hit->path) == INQUIRY_SHARED)
        json_put_str(json, "namespace", hit->scope);
    if (hit->author.len) {
        json_put_str(json, "author", hit->author);
        json_put_str(json, "written", hit->written);
    } else {
        json_put_int(json, "startLine", hit->first_line);
        json_put_int(json, "endLine", hit->last_line);
    }
    if (hit->by_guest)
        json_put_bool(json, "fromGuest", true);
    json_put_str(json, "text", hit->text);
    json_close_object(json);
}
