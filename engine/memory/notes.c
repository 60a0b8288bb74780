#include "engine/memory/notes.h"

#include "engine/memory/copies.h"
#include "engine/memory/stored.h"
#include "engine/os/clock.h"
#include "engine/os/paths.h"
#include "stdlib/base/random.h"
#include "stdlib/base/unicode.h"

enum { NAME_BYTES = 6, GUEST_MAX_NOTES = 1000 };

static bool find(const struct note_task *task, int64_t *id)
{
    struct str path = task->order->path;
    *id = collection_int(
        task->collection,
        "SELECT id FROM entries INDEXED BY entries_by_path"
        " WHERE path = ?1 AND author != '' AND scope IN " SQL_LIST("?2"),
        SQL_ARGS(SQL_STR(path), SQL_STR(collection_list(task->arena, &task->caller->readable))));
    return *id || error_set(task->error, "there is no note %.*s", STR_ARG(path));
}

static bool may_write(const struct note_task *task, struct str scope)
{
    return strs_contain(&task->caller->writable, scope) ||
           error_set(task->error, "this agent may not write to the namespace \"%.*s\"",
                     STR_ARG(scope));
}

static bool may_change(const struct note_task *task, int64_t id, struct str *scope)
{
    const struct memory_caller *caller = task->caller;
    struct memory_hits hits = {0};
    const struct memory_hit *note = entries_read(task->collection, id, &hits, task->arena);
    *scope = note ? note->scope : STR("");
    if (!may_write(task, *scope))
        return false;
    return !caller->guest ||
           collection_int(
               task->collection,
               "SELECT by_guest FROM entries WHERE id = ? AND author = ? AND session = ?",
               SQL_ARGS(SQL_INT(id), SQL_STR(caller->agent), SQL_STR(caller->session))) ||
           error_set(task->error, "this conversation may change only the notes that it wrote");
}

static bool check_text(struct str text, struct error *error)
{
    if (!text.len)
        return error_set(error, "a note needs text");
    return text.len <= NOTE_MAX_BYTES ||
           error_set(error, "a note holds at most %d bytes; store this as several", NOTE_MAX_BYTES);
}

/* Saying the same thing twice in a conversation makes one note. */
static bool add(const struct note_task *task, struct note *note)
{
    const struct memory_caller *caller = task->caller;
    if (!may_write(task, note->scope))
        return false;
    int64_t twin =
        collection_int(task->collection,
                       "SELECT id FROM entries INDEXED BY entries_by_hash"
                       " WHERE hash = ? AND scope = ? AND session = ? AND by_guest = ?",
                       SQL_ARGS(SQL_STR(digest_name(task->arena, note->text)), SQL_STR(note->scope),
                                SQL_STR(caller->session), SQL_INT(caller->guest)));
    if (twin) {
        entries_read(task->collection, twin, task->hits, task->arena);
        return true;
    }
    if (caller->guest &&
        collection_int(task->collection, "SELECT count(*) FROM entries WHERE session = ?",
                       SQL_ARGS(SQL_STR(caller->session))) >= GUEST_MAX_NOTES)
        return error_set(task->error, "this conversation has %d notes; delete one first",
                         GUEST_MAX_NOTES);
    note->path =
        arena_printf(task->arena, "%s%s", task->prefix, random_hex(task->arena, NAME_BYTES).ptr);
    return true;
}

static bool replace(const struct note_task *task, struct note *note)
{
    int64_t id = 0;
    if (!find(task, &id) || !may_change(task, id, &note->scope))
        return false;
    note->written_ms = (uint64_t)collection_int(
        task->collection, "SELECT written_ms FROM entries WHERE id = ?", SQL_ARGS(SQL_INT(id)));
    return true;
}

bool notes_decide(const struct note_task *task, struct note *change)
{
    const struct memory_order *order = task->order;
    bool stores = order->action == MEMORY_STORE;
    *change = (struct note){
        .path = order->path,
        .scope = order->scope,
        .text = stores ? unicode_trim(order->text) : STR(""),
        .author = task->caller->agent,
        .session = task->caller->session,
        .by_guest = task->caller->guest,
    };
    task->hits->count = 0;
    if (stores && !check_text(change->text, task->error))
        return false;
    if (!(stores && !order->path.len ? add(task, change) : replace(task, change)))
        return false;
    if (stores && change->path.len)
        *VEC_PUSH(task->arena, task->hits) =
            (struct memory_hit){.path = change->path, .scope = change->scope};
    return true;
}

bool notes_change(const struct note_task *task)
{
    struct collection *collection = task->collection;
    struct note change;
    collection_begin(collection);
    if (!notes_decide(task, &change))
        return false;
    if (change.path.len) {
        change.written_ms = (uint64_t)clock_wall_ms();
        collection_check(collection, memory_mark_originals(collection->folder),
                         collection->folder.ptr);
        copies_lose_position(collection);
        entries_put_note(collection, &change, NOTE_ORIGINAL);
        collection_sweep(collection);
    }
    return true;
}

bool notes_get(const struct note_task *task)
{
    int64_t id = 0;
    if (!find(task, &id))
        return false;
    entries_read(task->collection, id, task->hits, task->arena);
    return true;
}
