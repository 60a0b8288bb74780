#include "engine/memory/replica.h"

#include "engine/memory/copies.h"
#include "engine/memory/stored.h"
#include "engine/os/log.h"

enum { MAX_ATTEMPTS = 20 };

static void take_step(struct replica_visit *visit);

static struct replica_visit *visit_of(struct background_task *step)
{
    return CONTAINER_OF(step, struct replica_visit, step);
}

static bool is_current(const struct replica_visit *visit)
{
    return visit->replica->settled > visit->stale_up_to;
}

static void end(struct replica_visit *visit)
{
    struct replica *replica = visit->replica;
    bool was_first = visit == TAILQ_FIRST(&replica->visits);
    TAILQ_REMOVE(&replica->visits, visit, link);
    if (was_first && !TAILQ_EMPTY(&replica->visits))
        take_step(TAILQ_FIRST(&replica->visits));
    buf_release(&visit->page);
    visit->replica = NULL;
    visit->done(visit, visit->source && (visit->committed || !visit->failed));
}

/* Returns whether the collection has all that the cluster had. Another process may have moved it on
 * since the query was made, such as the worker that this one replaces. */
static bool take_page(struct replica_visit *visit)
{
    struct collection *collection = visit->task->collection;
    AUTO(arena_release) struct arena arena = {0};
    struct note_page page;
    if (!record_decode(buf_str(&visit->page), &note_page_record, &arena, &page))
        return false;
    visit->committed |= page.committed;
    bool has_news = !str_eq(page.position, visit->query.position);
    if (has_news)
        collection_begin(collection);
    if (!str_eq(copies_position(collection, &arena), visit->query.position))
        return false;
    if (has_news)
        copies_take(collection, &page);
    return !page.more;
}

static bool check_for_originals(const struct note_task *task)
{
    if (!copies_are_not_all(task->collection))
        return true;
    log_error("memory is refused: " NOTES_NOT_IMPORTED,
              LOG_STR("folder", task->collection->folder));
    return error_set(task->error, "memory is out of order: " NOTES_NOT_IMPORTED);
}

static bool decide(struct replica_visit *visit)
{
    return ++visit->attempts <= MAX_ATTEMPTS
               ? notes_decide(visit->task, &visit->query.change)
               : error_set(visit->task->error, "others keep changing this note; try again");
}

static bool work_on(struct replica_visit *visit)
{
    const struct note_task *task = visit->task;
    if (!check_for_originals(task))
        return false;
    bool settles = visit->page.len && take_page(visit);
    if (!collection_finish_for_model(task->collection, task->error))
        return false;
    if (settles)
        visit->replica->settled = visit->replica->queries;
    visit->query = (struct note_query){.position = copies_position(task->collection, task->arena)};
    return !visit->changes || visit->committed || !is_current(visit) || decide(visit);
}

static void work(struct background_task *step)
{
    struct replica_visit *visit = visit_of(step);
    bool ok = work_on(visit);
    visit->failed =
        !collection_finish_for_model(visit->task->collection, visit->task->error) || !ok;
    buf_release(&visit->page);
}

static void on_page(void *context, struct str page, const struct error *error)
{
    struct replica_visit *visit = context;
    visit->asking = false;
    if (error) {
        *visit->task->error = *error;
        visit->failed = true;
        end(visit);
        return;
    }
    buf_add(&visit->page, page);
    take_step(visit);
}

static void on_worked(struct background_task *step)
{
    struct replica_visit *visit = visit_of(step);
    bool has_change = visit->query.change.path.len;
    if (!visit->source || visit->failed || (is_current(visit) && !has_change)) {
        end(visit);
        return;
    }
    if (has_change)
        visit->stale_up_to = visit->replica->queries;
    visit->replica->queries++;
    visit->asking = true;
    visit->source->ask(visit->source, &visit->query);
}

static void take_step(struct replica_visit *visit)
{
    visit->step = (struct background_task){.work = work, .done = on_worked};
    background_run(visit->replica->workshop->background, &visit->step);
}

void replica_init(struct replica *replica, struct workshop *workshop)
{
    *replica = (struct replica){.workshop = workshop};
    TAILQ_INIT(&replica->visits);
}

void replica_visit(struct replica *replica, struct replica_visit *visit)
{
    visit->replica = replica;
    visit->stale_up_to = replica->queries;
    visit->source->replied = on_page;
    visit->source->context = visit;
    TAILQ_INSERT_TAIL(&replica->visits, visit, link);
    if (visit == TAILQ_FIRST(&replica->visits))
        take_step(visit);
}

void replica_cancel(struct replica_visit *visit)
{
    if (visit->asking)
        visit->source->cancel(visit->source);
    visit->source = NULL;
    if (visit->asking || visit != TAILQ_FIRST(&visit->replica->visits))
        end(visit);
}
