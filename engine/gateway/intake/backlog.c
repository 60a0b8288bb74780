#include "engine/gateway/intake/backlog.h"

#include "engine/gateway/delivery/accounts.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/dispatch/claims.h"
#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/intake/download.h"
#include "engine/gateway/intake/notice.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "stdlib/base/map.h"

#include <stdlib.h>

/* A quicker answer needs no sign that one is coming. */
enum { FIRST_TYPING_MS = 300 };

struct pending {
    struct arena arena;
    struct backlog *backlog;
    struct job job;
    struct inbox_entry entry;
    VEC(struct intake_listener) listeners; /* the first, and those of its repeats */
    struct claim *claim;                   /* in a cluster */
    bool wants_files;
    TAILQ_ENTRY(pending) for_files;
    struct download *download;
    struct timer typing;
    enum outcome outcome; /* these once it has run */
    struct str result;
    STAILQ_ENTRY(pending) in_list;
};

STAILQ_HEAD(pending_list, pending);

struct backlog {
    struct runtime *runtime;
    struct dispatcher *dispatcher;
    struct accounts *accounts;
    struct outbox *outbox;
    struct inbox *inbox;
    struct map by_event;
    /* Those with attachments, from the front of their conversation until they have run. Only each
     * sender's first has its files, or one sender could fill the queue through many threads. */
    TAILQ_HEAD(, pending) with_files;
    /* Replies for the outbox, in order: those in the open batch, and those that wait for the next.
     * If a batch fails, all of it is written again before anything newer. */
    struct pending_list recording;
    struct pending_list finished;
    struct timer record;
};

static void end_pending(struct pending *pending, struct intake_result result)
{
    result.agent = pending->entry.agent;
    result.session = pending->job.request.session;
    result.matched_by = pending->entry.matched_by;
    map_remove(&pending->backlog->by_event, pending->entry.event);
    VEC_EACH (listener, &pending->listeners)
        listener->on_result(listener->context, &result);
    claim_release(pending->claim);
    timer_release(&pending->typing);
    arena_release(&pending->arena);
    free(pending);
}

static void write_outcome(struct pending *pending)
{
    const struct backlog *backlog = pending->backlog;
    const struct inbox_entry *entry = &pending->entry;
    struct str turn = pending->job.request.turn;
    struct inbox_conclusion conclusion = {entry, pending->claim, pending->outcome, pending->result};
    if (!backlog->inbox->conclude(backlog->inbox, &conclusion) || !entry->origin.channel.len)
        return;
    if (outcome_is_failure(pending->outcome))
        outbox_add(
            backlog->outbox, arena_printf(&pending->arena, "%s" APOLOGY_SUFFIX, turn.ptr),
            &entry->origin,
            notice_of_failure(&pending->arena, &entry->request, pending->outcome, pending->result));
    else if (outcome_is_reply(pending->outcome) && !outbox_is_silent(pending->result))
        outbox_add(backlog->outbox, turn, &entry->origin, pending->result);
}

static void end_all(struct pending_list *line)
{
    for (struct pending *pending = STAILQ_FIRST(line), *next; pending; pending = next) {
        next = STAILQ_NEXT(pending, in_list);
        end_pending(pending, (struct intake_result){0});
    }
    STAILQ_INIT(line);
}

static void on_recorded(void *context, const struct error *error)
{
    struct backlog *backlog = context;
    /* In a cluster, the messages of a batch that failed go to whichever node claims them next. */
    bool again = error && !backlog->runtime->cluster;
    if (again) {
        STAILQ_CONCAT(&backlog->recording, &backlog->finished);
        STAILQ_CONCAT(&backlog->finished, &backlog->recording);
    } else {
        end_all(&backlog->recording);
    }
    if (!STAILQ_EMPTY(&backlog->finished))
        timer_start(&backlog->record,
                    again ? runtime_limits(backlog->runtime)->channel_backoff_ms : 0);
}

static void record(void *context)
{
    struct backlog *backlog = context;
    if (!STAILQ_EMPTY(&backlog->recording) || STAILQ_EMPTY(&backlog->finished))
        return;
    STAILQ_CONCAT(&backlog->recording, &backlog->finished);
    for (struct pending *each = STAILQ_FIRST(&backlog->recording); each;
         each = STAILQ_NEXT(each, in_list))
        write_outcome(each);
    runtime_sync(backlog->runtime, on_recorded, backlog);
}

static void on_downloaded(void *context)
{
    struct pending *pending = context;
    pending->download = NULL;
    dispatcher_release(&pending->job);
}

static void fetch_for(struct backlog *backlog, struct str sender)
{
    struct pending *first = TAILQ_FIRST(&backlog->with_files);
    while (first && !str_eq(first->entry.sender, sender))
        first = TAILQ_NEXT(first, for_files);
    if (first && first->job.held && !first->download)
        first->download = download_start(&(struct download_order){
            backlog->accounts, &first->entry.origin, &first->entry.attachments, &first->job.request,
            &first->arena, on_downloaded, first});
}

static void on_halt(struct job *job)
{
    struct pending *pending = CONTAINER_OF(job, struct pending, job);
    struct inbox *inbox = pending->backlog->inbox;
    pending->entry.halt = job->halt;
    if (inbox->mark)
        inbox->mark(inbox, &pending->entry);
}

static void halt(struct pending *pending, enum outcome outcome)
{
    dispatcher_halt(pending->backlog->dispatcher,
                    &(struct halt_order){outcome, .turn = pending->job.request.turn});
}

static void on_calls_marked(void *context, const struct error *error)
{
    struct pending *pending = context;
    pending->job.unstored = false;
    if (error)
        log_error("turn not resumed", LOG_STR("session", pending->job.request.session),
                  LOG_TEXT("cause", error->message));
    if (error || pending->job.halt)
        halt(pending, pending->job.halt ? pending->job.halt : OUTCOME_SUSPENDED);
    else
        dispatcher_release(&pending->job);
}

/* Before a resumed turn runs its calls, the inbox must know that they may have run. That is left
 * until now, so that a crash while it waits for its turn does not cost it the calls. */
static void start_calls(struct pending *pending)
{
    struct inbox *inbox = pending->backlog->inbox;
    if (!inbox->mark) {
        dispatcher_release(&pending->job);
        return;
    }
    pending->entry.request.calls_unstarted = false;
    pending->job.unstored = true;
    inbox->mark(inbox, &pending->entry);
    runtime_sync(pending->backlog->runtime, on_calls_marked, pending);
}

/* Files are fetched only now, so that a long queue of messages does not hold them all in memory. */
static void on_front(struct job *job)
{
    struct pending *pending = CONTAINER_OF(job, struct pending, job);
    if (job->unstored)
        return;
    if (job->request.calls_unstarted) {
        start_calls(pending);
        return;
    }
    pending->wants_files = true;
    TAILQ_INSERT_TAIL(&pending->backlog->with_files, pending, for_files);
    fetch_for(pending->backlog, pending->entry.sender);
}

static void on_result(struct job *job, const struct job_result *result)
{
    struct pending *pending = CONTAINER_OF(job, struct pending, job);
    struct backlog *backlog = pending->backlog;
    bool answered = outcome_is_reply(result->outcome);
    bool left_for_next_start = !answered && backlog->runtime->phase == PHASE_STOPPING;
    download_cancel(pending->download);
    pending->download = NULL;
    if (pending->wants_files) {
        TAILQ_REMOVE(&backlog->with_files, pending, for_files);
        fetch_for(backlog, pending->entry.sender);
    }
    pending->entry.request.calls_unstarted = job->request.calls_unstarted;
    pending->outcome = result->outcome;
    pending->result = arena_copy(&pending->arena, result->text);
    if (pending->entry.origin.channel.len && !left_for_next_start) {
        timer_stop(&pending->typing);
        STAILQ_INSERT_TAIL(&backlog->finished, pending, in_list);
        timer_soon(&backlog->record);
        return;
    }
    /* A caller who waits need not wait for this too: a replay would find the reply in the store. */
    if (!left_for_next_start)
        write_outcome(pending);
    end_pending(pending,
                (struct intake_result){.verdict = answered ? INTAKE_ANSWERED : INTAKE_TURN_FAILED,
                                       .text = result->text,
                                       .outcome = result->outcome});
}

static void on_delta(struct job *job, const struct turn_delta *delta)
{
    const struct pending *pending = CONTAINER_OF(job, struct pending, job);
    const struct intake_listener *first = pending->listeners.items;
    if (pending->claim)
        claim_pass_delta(pending->claim, delta);
    else
        first->on_delta(first->context, delta);
}

/* Its key makes it the only one, also after a restart. */
static void on_delayed(struct job *job)
{
    struct pending *pending = CONTAINER_OF(job, struct pending, job);
    outbox_add(pending->backlog->outbox,
               arena_printf(&pending->arena, "%s" DELAY_SUFFIX, job->request.turn.ptr),
               &pending->entry.origin, STR(DELAY_NOTICE));
}

static void show_typing(void *context)
{
    struct pending *pending = context;
    const struct backlog *backlog = pending->backlog;
    const struct destination *origin = &pending->entry.origin;
    struct account *account = accounts_find(backlog->accounts, origin->channel, origin->account);
    if (!account || !account->channel->request_typing)
        return;
    if (dispatcher_is_at_front(&pending->job) && !dispatcher_is_resting(&pending->job))
        account_show_typing(account, origin);
    timer_start(&pending->typing, account->channel->typing_every_ms);
}

static void on_stored(void *context, const struct error *error)
{
    struct pending *pending = context;
    pending->job.unstored = false;
    if (error) {
        struct error cause = *error;
        error_prefix(&cause, "the message could not be stored");
        log_error("message not taken", LOG_STR("session", pending->job.request.session),
                  LOG_TEXT("reason", cause.message));
        dispatcher_withdraw(&pending->job);
        end_pending(pending, (struct intake_result){.verdict = INTAKE_BUSY,
                                                    .text = str_from(cause.message)});
    } else if (pending->job.halt) {
        halt(pending, pending->job.halt);
    } else if (!pending->entry.attachments.count && !pending->job.request.calls_unstarted) {
        dispatcher_release(&pending->job);
    } else if (dispatcher_is_at_front(&pending->job)) {
        on_front(&pending->job);
    }
}

/* It keeps its place in the conversation, and waits for on_stored(). */
static struct pending *hold(struct backlog *backlog, const struct inbox_entry *entry,
                            const struct intake_listener *listener)
{
    struct pending *pending = NEW(struct pending);
    pending->backlog = backlog;
    record_clone(&inbox_entry_record, entry, &pending->arena, &pending->entry);
    entry = &pending->entry;
    pending->job = (struct job){.agent = entry->agent,
                                .request = entry->request,
                                .sender = entry->sender,
                                .origin = entry->origin,
                                .patient = entry->origin.channel.len,
                                .held = true,
                                .unstored = true,
                                .suspendable = entry->origin.channel.len,
                                .halt = entry->halt,
                                .on_halt = on_halt,
                                .on_front = on_front,
                                .on_delta = on_delta,
                                .on_result = on_result,
                                .on_delayed = on_delayed};
    if (listener)
        *VEC_PUSH(&pending->arena, &pending->listeners) = *listener;
    if (entry->event.len)
        map_put(&backlog->by_event, entry->event, pending);
    if (entry->origin.channel.len) {
        timer_init(&pending->typing, backlog->runtime->loop, show_typing, pending);
        timer_start(&pending->typing, FIRST_TYPING_MS);
    }
    dispatcher_run(backlog->dispatcher, &pending->job);
    return pending;
}

void backlog_add(struct backlog *backlog, const struct inbox_entry *entry,
                 const struct intake_listener *listener)
{
    runtime_sync(backlog->runtime, on_stored, hold(backlog, entry, listener));
}

bool backlog_join(struct backlog *backlog, struct str event, const struct intake_listener *listener)
{
    struct pending *pending = map_get(&backlog->by_event, event);
    if (pending && listener)
        *VEC_PUSH(&pending->arena, &pending->listeners) = *listener;
    return pending;
}

void backlog_adopt(struct backlog *backlog, const struct inbox_entry *entry, struct claim *claim)
{
    struct pending *pending = hold(backlog, entry, NULL);
    pending->claim = claim;
    if (claim)
        claim_bind(claim, &pending->job);
    on_stored(pending, NULL);
}

bool backlog_busy(const struct backlog *backlog)
{
    return !STAILQ_EMPTY(&backlog->recording) || !STAILQ_EMPTY(&backlog->finished);
}

void backlog_serve(struct backlog *backlog, struct inbox *inbox)
{
    backlog->inbox = inbox;
}

struct backlog *backlog_open(struct runtime *runtime, struct dispatcher *dispatcher,
                             struct accounts *accounts, struct outbox *outbox)
{
    struct backlog *backlog = NEW(struct backlog);
    *backlog = (struct backlog){runtime, dispatcher, accounts, .outbox = outbox};
    TAILQ_INIT(&backlog->with_files);
    STAILQ_INIT(&backlog->recording);
    STAILQ_INIT(&backlog->finished);
    timer_init(&backlog->record, runtime->loop, record, backlog);
    return backlog;
}

void backlog_close(struct backlog *backlog)
{
    if (!backlog)
        return;
    /* Their messages are still pending on disk, so the next start finds their replies again. */
    end_all(&backlog->recording);
    end_all(&backlog->finished);
    map_release(&backlog->by_event);
    timer_release(&backlog->record);
    free(backlog);
}
