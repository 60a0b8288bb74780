#include "engine/memory/memory.h"

#include "engine/memory/replica.h"
#include "engine/memory/search.h"
#include "engine/memory/sketch.h"
#include "engine/memory/space.h"
#include "engine/os/clock.h"
#include "stdlib/base/map.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

/* A search waits for an indexer until that has been busy for this long. */
enum { PATIENCE_MS = 3000 };
/* An index stays mapped for this long after a search. */
enum { LINGER_MS = 10000 };

struct memory {
    struct workshop workshop;
    struct replica replica;
    const char *note_prefix;
    struct arena arena;
    struct map indexers; /* by agent */
    LIST_HEAD(, memory_call) waiting;
    struct timer linger;
    struct background_task unmapping; /* its work is set while it is queued */
};

struct memory_call {
    struct background_task task;
    struct memory *memory;
    struct indexer *indexer;
    struct arena arena;
    struct indexer_plan plan;
    struct memory_caller caller;
    struct memory_order order;
    struct note_task on_notes;
    struct replica_visit visit;
    memory_done *done; /* NULL once it is cancelled */
    void *context;

    struct timer patience; /* runs while it is among the waiting */
    LIST_ENTRY(memory_call) link;

    struct memory_answer answer;
    bool ok;
    struct error error;
};

static struct memory_call *call_of(struct background_task *task)
{
    return CONTAINER_OF(task, struct memory_call, task);
}

static void finish_work(struct memory_call *call)
{
    if (!collection_finish_for_model(&call->memory->workshop.collection, &call->error))
        call->ok = false;
}

static void end_call(struct background_task *task)
{
    struct memory_call *call = call_of(task);
    if (call->done)
        call->done(call->context, call->ok ? &call->answer : NULL, call->ok ? NULL : &call->error);
    timer_release(&call->patience);
    arena_release(&call->arena);
    free(call);
}

static void run(struct memory_call *call, void (*work)(struct background_task *task),
                void (*done)(struct background_task *task))
{
    call->task = (struct background_task){.work = work, .done = done};
    background_run(call->memory->workshop.background, &call->task);
}

static void search(struct background_task *task)
{
    struct memory_call *call = call_of(task);
    call->answer.hits = search_collection(&call->memory->workshop.collection, &call->caller,
                                          &call->order, &call->arena);
    call->ok = true;
    finish_work(call);
}

static void unmap(struct background_task *task)
{
    collection_unmap(&CONTAINER_OF(task, struct memory, unmapping)->workshop.collection);
}

static void on_unmapped(struct background_task *task)
{
    task->work = NULL;
}

static void on_idle(void *context)
{
    struct memory *memory = context;
    if (memory->unmapping.work) {
        timer_start(&memory->linger, LINGER_MS);
        return;
    }
    memory->unmapping = (struct background_task){.work = unmap, .done = on_unmapped};
    background_run(memory->workshop.background, &memory->unmapping);
}

static void stop_waiting(void *context)
{
    struct memory_call *call = context;
    LIST_REMOVE(call, link);
    timer_stop(&call->patience);
    call->answer.incomplete = indexer_behind(call->indexer);
    run(call, search, end_call);
    timer_start(&call->memory->linger, LINGER_MS);
}

static void on_rest(struct workshop *workshop)
{
    struct memory *memory = CONTAINER_OF(workshop, struct memory, workshop);
    for (struct memory_call *call = LIST_FIRST(&memory->waiting), *next; call; call = next) {
        next = LIST_NEXT(call, link);
        if (!indexer_busy_since(call->indexer))
            stop_waiting(call);
    }
}

/* A query of another size shows that the provider has put another model behind the same name. A
 * failure here, such as a full disk, leaves what is already indexed to be searched. */
static void look_for_changes(struct background_task *task)
{
    struct memory_call *call = call_of(task);
    struct workshop *workshop = &call->memory->workshop;
    documents_survey(&workshop->documents, &workshop->collection);
    documents_index_some(&workshop->documents, &workshop->collection);
    struct space space =
        space_of_model(&workshop->collection, call->caller.agent, call->order.model);
    if (space.dimensions && call->order.vector.len)
        space_set_dimensions(&workshop->collection, &space, vector_dimensions(call->order.vector));
    finish_work(call);
}

static void wait_for_indexer(struct background_task *task)
{
    struct memory_call *call = call_of(task);
    if (!call->done) {
        end_call(task);
        return;
    }
    indexer_wake(call->indexer, &call->plan);
    int64_t left_ms = indexer_busy_since(call->indexer) + PATIENCE_MS - clock_steady_ms();
    LIST_INSERT_HEAD(&call->memory->waiting, call, link);
    timer_start(&call->patience, left_ms > 0 ? left_ms : 0);
}

static bool gets_file(const struct memory_call *call)
{
    return call->order.action == MEMORY_GET &&
           !str_starts_with(call->order.path, str_from(call->memory->note_prefix));
}

static void get(struct background_task *task)
{
    struct memory_call *call = call_of(task);
    call->ok = gets_file(call)
                   ? documents_get(&call->memory->workshop.documents, &call->caller, &call->order,
                                   &call->answer.hits, &call->arena, &call->error)
                   : notes_get(&call->on_notes);
    finish_work(call);
}

static void change(struct background_task *task)
{
    struct memory_call *call = call_of(task);
    call->ok = notes_change(&call->on_notes);
    finish_work(call);
}

static void end_change(struct background_task *task)
{
    struct memory_call *call = call_of(task);
    if (call->done && call->ok)
        indexer_wake(call->indexer, &call->plan);
    end_call(task);
}

static void start(struct memory_call *call)
{
    if (call->order.action == MEMORY_SEARCH)
        run(call, look_for_changes, wait_for_indexer);
    else if (call->order.action == MEMORY_GET)
        run(call, get, end_call);
    else
        run(call, change, end_change);
}

static void on_visited(struct replica_visit *visit, bool ok)
{
    struct memory_call *call = CONTAINER_OF(visit, struct memory_call, visit);
    call->ok = ok;
    if (ok && !visit->changes)
        start(call);
    else
        end_change(&call->task);
}

static struct indexer *indexer_for(struct memory *memory, struct str agent)
{
    struct indexer *indexer = map_get(&memory->indexers, agent);
    if (!indexer) {
        indexer = indexer_new(&memory->workshop);
        map_put(&memory->indexers, arena_copy(&memory->arena, agent), indexer);
    }
    return indexer;
}

struct memory_call *memory_serve(struct memory *memory, const struct indexer_plan *plan,
                                 const struct memory_caller *caller,
                                 const struct memory_order *order, struct note_source *source,
                                 memory_done *done, void *context)
{
    struct memory_call *call = NEW(struct memory_call);
    *call = (struct memory_call){
        .memory = memory,
        .indexer = indexer_for(memory, plan->agent),
        .done = done,
        .context = context,
    };
    record_clone(&indexer_plan_record, plan, &call->arena, &call->plan);
    record_clone(&memory_caller_record, caller, &call->arena, &call->caller);
    record_clone(&memory_order_record, order, &call->arena, &call->order);
    timer_init(&call->patience, memory->workshop.loop, stop_waiting, call);
    if (order->action == MEMORY_SEARCH) {
        call->order.text = utf8_first_bytes(call->order.text, QUERY_MAX_BYTES);
        call->order.vector = vector_normalised(&call->arena, order->vector);
    }
    call->on_notes = (struct note_task){
        &memory->workshop.collection, &call->caller, &call->order, memory->note_prefix,
        &call->answer.hits,           &call->arena,  &call->error};
    call->visit = (struct replica_visit){
        .source = source,
        .task = &call->on_notes,
        .changes = order->action == MEMORY_STORE || order->action == MEMORY_DELETE,
        .done = on_visited,
    };
    if (source && !gets_file(call))
        replica_visit(&memory->replica, &call->visit);
    else
        start(call);
    return call;
}

void memory_cancel(struct memory_call *call)
{
    if (!call)
        return;
    call->done = NULL;
    if (call->visit.replica) {
        replica_cancel(&call->visit);
    } else if (timer_running(&call->patience)) {
        LIST_REMOVE(call, link);
        end_call(&call->task);
    }
}

void memory_pause(struct memory *memory)
{
    size_t cursor = 0;
    for (struct indexer *indexer; memory && (indexer = map_next(&memory->indexers, &cursor));)
        indexer_pause(indexer);
}

struct memory *memory_open(const struct memory_setup *setup, struct error *error)
{
    struct memory *memory = NEW(struct memory);
    *memory = (struct memory){
        .workshop.loop = setup->loop,
        .workshop.http = setup->http,
        .workshop.documents.layout = setup->layout,
        .workshop.on_rest = on_rest,
        .note_prefix = setup->note_prefix,
    };
    replica_init(&memory->replica, &memory->workshop);
    timer_init(&memory->linger, setup->loop, on_idle, memory);
    if (collection_open(&memory->workshop.collection, setup->loop, setup->folder, error))
        memory->workshop.background = background_new(setup->loop, error);
    if (memory->workshop.background)
        return memory;
    collection_keep_from_model(error);
    memory_close(memory);
    return NULL;
}

void memory_close(struct memory *memory)
{
    if (!memory)
        return;
    memory_pause(memory);
    background_free(memory->workshop.background);
    size_t cursor = 0;
    for (struct indexer *indexer; (indexer = map_next(&memory->indexers, &cursor));)
        indexer_free(indexer);
    map_release(&memory->indexers);
    timer_release(&memory->linger);
    collection_close(&memory->workshop.collection);
    arena_release(&memory->workshop.documents.arena);
    arena_release(&memory->arena);
    free(memory);
}
