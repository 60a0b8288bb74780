#include "engine/memory/notes.h"

#include "engine/sandbox/paths.h"
#include "stdlib/base/random.h"
#include "stdlib/base/unicode.h"

enum { NAME_BYTES = 6, GUEST_MAX_NOTES = 1000 };

struct task {
    struct shelf *shelf;
    const struct memory_caller *caller;
    const struct memory_order *order;
    struct arena *arena;
    struct error *error;
};

static bool find(const struct task *task, int64_t *id)
{
    struct str path = task->order->path;
    *id = shelf_int(
        task->shelf,
        "SELECT id FROM entries INDEXED BY entries_by_path"
        " WHERE path = ?1 AND author != '' AND scope IN " SQL_LIST("?2"),
        SQL_ARGS(SQL_STR(path), SQL_STR(shelf_list(task->arena, &task->caller->readable))));
    return *id || error_set(task->error, "there is no note %.*s", STR_ARG(path));
}

static bool may_write(const struct task *task, struct str scope)
{
    return strs_contain(&task->caller->writable, scope) ||
           error_set(task->error, "this agent may not write to the namespace \"%.*s\"",
                     STR_ARG(scope));
}

static bool may_change(const struct task *task, int64_t id, struct str *scope)
{
    const struct memory_caller *caller = task->caller;
    struct memory_hits hits = {0};
    const struct memory_hit *note = entries_read(task->shelf, id, &hits, task->arena);
    *scope = note ? note->scope : STR("");
    if (!may_write(task, *scope))
        return false;
    return !caller->guest ||
           shelf_int(task->shelf,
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
static bool add(const struct task *task, struct memory_hit *note, int64_t *id)
{
    const struct memory_caller *caller = task->caller;
    if (!may_write(task, note->scope))
        return false;
    *id = shelf_int(task->shelf,
                    "SELECT id FROM entries INDEXED BY entries_by_hash"
                    " WHERE hash = ? AND scope = ? AND session = ? AND by_guest = ?",
                    SQL_ARGS(SQL_STR(digest_name(task->arena, note->text)), SQL_STR(note->scope),
                             SQL_STR(caller->session), SQL_INT(caller->guest)));
    if (*id)
        return true;
    if (caller->guest && shelf_int(task->shelf, "SELECT count(*) FROM entries WHERE session = ?",
                                   SQL_ARGS(SQL_STR(caller->session))) >= GUEST_MAX_NOTES)
        return error_set(task->error, "this conversation has %d notes; delete one first",
                         GUEST_MAX_NOTES);
    *id = entries_add(task->shelf, note, caller);
    return true;
}

/* Sets *id to the note as it now is, or to 0. */
static bool change(const struct task *task, const char *prefix, int64_t *id)
{
    const struct memory_order *order = task->order;
    bool stores = order->action == MEMORY_STORE;
    struct memory_hit note = {
        .path = order->path, .scope = order->scope, .text = unicode_trim(order->text)};
    if (stores && !check_text(note.text, task->error))
        return false;
    shelf_begin(task->shelf);
    if (stores && !order->path.len) {
        note.path =
            arena_printf(task->arena, "%s%s", prefix, random_hex(task->arena, NAME_BYTES).ptr);
        return add(task, &note, id);
    }
    if (!find(task, id) || !may_change(task, *id, &note.scope))
        return false;
    entries_remove(task->shelf, note.path);
    *id = stores ? entries_add(task->shelf, &note, task->caller) : 0;
    shelf_sweep(task->shelf);
    return true;
}

bool notes_serve(struct shelf *shelf, const struct memory_caller *caller,
                 const struct memory_order *order, const char *prefix, struct memory_hits *hits,
                 struct arena *arena, struct error *error)
{
    struct task task = {shelf, caller, order, arena, error};
    int64_t id = 0;
    if (!(order->action == MEMORY_GET ? find(&task, &id) : change(&task, prefix, &id)))
        return false;
    entries_read(shelf, id, hits, arena);
    return true;
}
