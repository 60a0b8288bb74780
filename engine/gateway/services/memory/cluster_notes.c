#include "engine/gateway/services/memory/cluster_notes.h"

#include "engine/memory/copies.h"
#include "engine/state/cluster/await.h"

enum { IMPORT_BATCH = 200 };

struct redis_source {
    struct note_source source;
    struct cluster *cluster;
    struct str memory;
    struct str ticket_key;
    struct str ticket;
};

static void push_note(struct arena *arena, struct strs *words, const struct note *note)
{
    const struct strs *fields =
        WORDS(note->path, note->scope, note->text, note->author, note->session,
              FLAG(note->by_guest), arena_copy(arena, NUMBER(note->written_ms)));
    VEC_EACH (field, fields)
        strs_push(arena, words, *field);
}

static struct note read_note(const redisReply *fields)
{
    return (struct note){
        .path = redis_text(redis_item(fields, 0)),
        .scope = redis_text(redis_item(fields, 1)),
        .text = redis_text(redis_item(fields, 2)),
        .author = redis_text(redis_item(fields, 3)),
        .session = redis_text(redis_item(fields, 4)),
        .by_guest = redis_int(redis_item(fields, 5)),
        .written_ms = (uint64_t)redis_int(redis_item(fields, 6)),
    };
}

/* Borrows from the reply. */
static struct note_page read_page(const redisReply *reply, struct arena *arena)
{
    struct note_page page = {
        .committed = redis_int(redis_item(reply, 0)),
        .restarts = redis_int(redis_item(reply, 1)),
        .completes = redis_int(redis_item(reply, 2)),
        .more = redis_int(redis_item(reply, 3)),
        .position = redis_text(redis_item(reply, 4)),
    };
    const redisReply *notes = redis_item(reply, 5);
    for (size_t i = 0; i < notes->elements; i++)
        *VEC_PUSH(arena, &page.notes) = read_note(notes->element[i]);
    return page;
}

/* The cause of an error names Redis's address, and is in the log already. */
static void on_replied(void *context, const redisReply *reply, const struct error *error)
{
    static const struct error cut_off = {.message = "memory cannot be reached just now"};
    static const struct error fenced = {.message = "this turn has passed to another node"};
    const struct note_source *source = context;
    if (error || !reply->elements) {
        source->replied(source->context, STR(""), error ? &cut_off : &fenced);
        return;
    }
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf encoded = {0};
    struct note_page page = read_page(reply, &arena);
    record_encode(&encoded, &note_page_record, &page);
    source->replied(source->context, buf_str(&encoded), NULL);
}

static void ask(struct note_source *source, const struct note_query *query)
{
    const struct redis_source *redis = CONTAINER_OF(source, struct redis_source, source);
    AUTO(arena_release) struct arena arena = {0};
    struct strs words = {0};
    const struct strs *opening =
        WORDS(redis->memory, query->position, redis->ticket_key, redis->ticket);
    VEC_EACH (word, opening)
        strs_push(&arena, &words, *word);
    push_note(&arena, &words, &query->change);
    cluster_call(redis->cluster, "notes_query", &words, on_replied, source);
}

static void cancel(struct note_source *source)
{
    cluster_forget(CONTAINER_OF(source, struct redis_source, source)->cluster, source);
}

struct note_source *cluster_notes_source(struct cluster *cluster, struct str memory,
                                         const struct job *job, struct arena *arena)
{
    struct redis_source *redis = ARENA_NEW(arena, struct redis_source);
    *redis = (struct redis_source){
        .source = {.ask = ask, .cancel = cancel},
        .cluster = cluster,
        .memory = arena_copy(arena, memory),
        .ticket_key = job ? arena_copy(arena, job->ticket_key) : STR(""),
        .ticket = job ? arena_copy(arena, job->ticket) : STR(""),
    };
    return &redis->source;
}

static bool import_some(struct cluster *cluster, struct str memory, struct collection *collection,
                        size_t *copied, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct notes notes = copies_list_originals(collection, IMPORT_BATCH, &arena);
    struct strs words = {0};
    strs_push(&arena, &words, memory);
    VEC_EACH (note, &notes)
        push_note(&arena, &words, note);
    const redisReply *count = cluster_await(cluster, "notes_import", &words, &arena, error);
    if (!count)
        return false;
    *copied += (size_t)redis_int(count);
    VEC_EACH (note, &notes)
        copies_demote(collection, note);
    return collection_finish(collection, error);
}

bool cluster_notes_import(struct cluster *cluster, struct str memory, struct str folder,
                          size_t *copied, struct error *error)
{
    AUTO(collection_close) struct collection collection = {0};
    bool ok = collection_open_existing(&collection, cluster_setup(cluster)->loop, folder, error);
    while (ok && collection.database && copies_are_not_all(&collection))
        ok = import_some(cluster, memory, &collection, copied, error);
    return ok && collection_finish(&collection, error) && memory_unmark_originals(folder, error);
}

/* Reads the page that follows a position, and moves that on. An empty one starts a listing. */
static bool next_page(struct cluster *cluster, struct str memory, struct buf *position,
                      struct arena *arena, struct note_page *page, struct error *error)
{
    const redisReply *reply =
        cluster_await(cluster, "notes_query",
                      WORDS(memory, buf_str(position), STR(""), STR(""), STR("")), arena, error);
    if (!reply)
        return false;
    *page = read_page(reply, arena);
    buf_truncate(position, 0);
    buf_add(position, page->position);
    return true;
}

bool cluster_notes_export(struct cluster *cluster, struct str memory, struct str folder,
                          struct error *error)
{
    AUTO(collection_close) struct collection collection = {0};
    AUTO(buf_release) struct buf position = {0};
    if (!collection_open_existing(&collection, cluster_setup(cluster)->loop, folder, error))
        return false;
    for (struct note_page page = {.more = true}; page.more;) {
        AUTO(arena_release) struct arena arena = {0};
        if (!next_page(cluster, memory, &position, &arena, &page, error))
            return false;
        if (!collection.database && page.notes.count &&
            !collection_open(&collection, cluster_setup(cluster)->loop, folder, error))
            return false;
        if (collection.database)
            copies_take(&collection, &page);
    }
    if (collection.database)
        copies_promote_all(&collection);
    return collection_finish(&collection, error);
}

bool cluster_notes_forget(struct cluster *cluster, struct str memory, memory_chooser *chooses,
                          void *context, size_t *erased, struct error *error)
{
    AUTO(buf_release) struct buf position = {0};
    for (struct note_page page = {.more = true}; page.more;) {
        AUTO(arena_release) struct arena arena = {0};
        if (!next_page(cluster, memory, &position, &arena, &page, error))
            return false;
        struct strs words = {0};
        strs_push(&arena, &words, memory);
        VEC_EACH (note, &page.notes) {
            if (note->text.len && chooses(context, note->session))
                strs_push(&arena, &words, note->path);
        }
        if (words.count > 1 && !cluster_await(cluster, "notes_erase", &words, &arena, error))
            return false;
        *erased += words.count - 1;
    }
    return true;
}

bool cluster_notes_purge(struct cluster *cluster, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    return cluster_await(cluster, "erasure_announce", NULL, &arena, error) != NULL;
}
