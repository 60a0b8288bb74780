/* Erases what the engine keeps of one person. It can be run again after a failure. */
#include "engine/admin/archive.h"
#include "engine/admin/files.h"
#include "engine/admin/person.h"
#include "engine/gateway/state_dir.h"
#include "engine/memory/stored.h"
#include "engine/sandbox/guest_folder.h"
#include "engine/sandbox/paths.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"

#include <unistd.h>

enum { SETTLE_TRIES = 20, SETTLE_PAUSE_US = 100000 };

enum kind { SESSIONS, NOTES, FOLDERS, PAIRINGS, INBOX, OUTBOX, KIND_COUNT };

static const char *const kind_names[] = {"sessions", "notes", "folders",
                                         "pairings", "inbox", "outbox"};

/* Each row is: its id, whether it waits, a channel, someone's id there, a session, and up to two
 * marks, such as its turn, by which it is tied to the rows of other tables. */
static const struct table {
    enum kind kind;
    const char *rows;
    const char *erase;
} tables[] = {
    {PAIRINGS, "SELECT rowid, 0, channel, sender, '', channel || ' ' || chat, NULL FROM pairings",
     "DELETE FROM pairings WHERE rowid = ?"},
    {INBOX,
     "SELECT id, state = 'pending', ('[' || event || ']') ->> 0, ('[' || event || ']') ->> 2,"
     " session, turn, NULL FROM inbox",
     "DELETE FROM inbox WHERE id = ?"},
    {OUTBOX,
     "SELECT id, state = 'pending', channel, chat, '', replace(key, '-apology', ''),"
     " channel || ' ' || chat FROM outbox",
     "DELETE FROM outbox WHERE id = ?"},
};

enum column { COLUMN_ID, COLUMN_WAITS, COLUMN_CHANNEL, COLUMN_PEER, COLUMN_SESSION, COLUMN_MARK };

struct row {
    const struct table *table;
    int64_t id;
};

struct erasure {
    struct admin *admin;
    struct person person;
    struct database *database;
    const struct table *table; /* that is being read */
    VEC(struct row) rows;
    bool waiting;
    struct map marks;
    struct strs sessions;
    size_t counts[KIND_COUNT];
    bool in_redis;
    bool committed;
};

static void erasure_release(struct erasure *erasure)
{
    database_close(erasure->database);
    map_release(&erasure->marks);
}

static struct str text_of(sqlite3_stmt *row, int column)
{
    return str_from((const char *)sqlite3_column_text(row, column));
}

/* If the session is theirs, notes it too, so that its folder is found. */
static bool claim_session(void *context, struct str session)
{
    struct erasure *erasure = context;
    bool owned = person_owns_session(&erasure->person, session);
    if (owned && !strs_contain(&erasure->sessions, session))
        strs_push(&erasure->admin->arena, &erasure->sessions,
                  arena_copy(&erasure->admin->arena, session));
    return owned;
}

static bool consider_row(void *context, sqlite3_stmt *row)
{
    struct erasure *erasure = context;
    struct arena *arena = &erasure->admin->arena;
    bool in_session = claim_session(erasure, text_of(row, COLUMN_SESSION));
    if (!in_session && !map_get(&erasure->marks, text_of(row, COLUMN_MARK)) &&
        !map_get(&erasure->marks, text_of(row, COLUMN_MARK + 1)) &&
        !person_is(&erasure->person, text_of(row, COLUMN_CHANNEL), text_of(row, COLUMN_PEER)))
        return true;
    map_put(&erasure->marks, database_column(row, COLUMN_MARK, arena), erasure);
    erasure->waiting |= sqlite3_column_int(row, COLUMN_WAITS) != 0;
    *VEC_PUSH(arena, &erasure->rows) =
        (struct row){erasure->table, sqlite3_column_int64(row, COLUMN_ID)};
    return true;
}

/* A running engine has a waiting message in memory too, and would store it again. */
static bool find_rows(struct erasure *erasure)
{
    struct admin *admin = erasure->admin;
    erasure->rows.count = 0;
    erasure->waiting = false;
    for (erasure->table = tables; erasure->table < tables + COUNT_OF(tables); erasure->table++) {
        if (!database_read(erasure->database, erasure->table->rows, NULL, consider_row, erasure,
                           &admin->error))
            return false;
    }
    return !erasure->waiting || !admin_engine_runs(admin) ||
           error_set(&admin->error, "a message from or to this person is still under way; try "
                                    "again when it is done, or with the engine stopped");
}

/* The engine records that a message was answered a moment after the reply has left. */
static bool find_settled_rows(struct erasure *erasure)
{
    for (int tries = 1; !find_rows(erasure); tries++) {
        if (!erasure->waiting || tries == SETTLE_TRIES)
            return false;
        usleep(SETTLE_PAUSE_US);
    }
    return true;
}

static void on_committed(void *context, const struct error *error)
{
    struct erasure *erasure = context;
    erasure->committed = !error;
    if (error)
        erasure->admin->error = *error;
}

static bool erase_rows(struct erasure *erasure)
{
    struct admin *admin = erasure->admin;
    /* The write lock is taken first, so that no id can pass to another row once it is read. */
    database_write(erasure->database, "DELETE FROM pairings WHERE false", NULL);
    if (!find_rows(erasure))
        return false;
    VEC_EACH (row, &erasure->rows) {
        database_write(erasure->database, row->table->erase, SQL_ARGS(SQL_INT(row->id)));
        erasure->counts[row->table->kind]++;
    }
    database_sync(erasure->database, on_committed, erasure);
    database_flush(erasure->database);
    return erasure->committed &&
           files_scrub_database(path_join(&admin->arena, admin->root, STR("gateway.sqlite")),
                                &admin->error);
}

static bool erase_folder(struct erasure *erasure, struct str state, struct str session)
{
    struct arena *arena = &erasure->admin->arena;
    struct str folder = guest_folder_path(state, session, arena);
    erasure->counts[FOLDERS] += files_exist(folder);
    return files_remove_tree(folder, &erasure->admin->error);
}

static bool erase_notes(struct erasure *erasure, struct str parent, struct str name)
{
    return memory_forget(path_join(&erasure->admin->arena, parent, name), claim_session, erasure,
                         &erasure->counts[NOTES], &erasure->admin->error);
}

/* The sessions go last, since they are how the rest is found. */
static bool erase_in_agent(struct erasure *erasure, uint32_t agent)
{
    struct admin *admin = erasure->admin;
    struct placement wanted = admin_wanted(admin, agent);
    AUTO(fd_close) int hold = admin_hold(admin, &wanted);
    AUTO(archive_close) struct archive archive = {0};
    if (hold < 0 || !placement_check(&wanted, &admin->error) ||
        !archive_open(&archive, admin, &wanted, ARCHIVE_EXISTING))
        return false;
    person_add_usual_sessions(&erasure->person, wanted.agent, &admin->arena, &erasure->sessions);
    VEC_EACH (entry, &archive.sessions)
        claim_session(erasure, entry->session);
    struct str prefix = arena_printf(&admin->arena, "agent:%s:", wanted.agent.ptr);
    bool ok = erase_notes(erasure, wanted.folder, STR(MEMORY_FOLDER));
    VEC_EACH (session, &erasure->sessions)
        ok = ok &&
             (!str_starts_with(*session, prefix) || erase_folder(erasure, wanted.files, *session));
    size_t before = erasure->counts[SESSIONS];
    VEC_EACH (entry, &archive.sessions) {
        if (ok && person_owns_session(&erasure->person, entry->session)) {
            archive_remove(&archive, entry);
            erasure->counts[SESSIONS]++;
        }
    }
    erasure->in_redis |= wanted.kind == STORE_REDIS && erasure->counts[SESSIONS] > before;
    return ok && archive_scrub(&archive);
}

static void report(const struct erasure *erasure)
{
    struct buf *out = &erasure->admin->report;
    json_open_array(out, "erased");
    json_open_object(out, NULL);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        json_put_int(out, kind_names[kind], (int64_t)erasure->counts[kind]);
    json_close_object(out);
    json_close_array(out);
    json_put_str(out, "notErased",
                 STR("Not erased: what they said in rooms, or in a main session that others share; "
                     "what an agent wrote of them in its workspace or in other conversations; "
                     "guest files of a session that retention has deleted, until they expire; "
                     "backups, exports and logs; and what providers and channels keep."));
    if (erasure->in_redis)
        json_put_str(out, "redis",
                     STR("Redis has the old bytes in its own files until it rewrites them: run "
                         "BGREWRITEAOF and BGSAVE there."));
}

static bool forget(struct admin *admin)
{
    const struct artifact *artifact = admin->deployment->artifact;
    AUTO(erasure_release)
    struct erasure erasure = {admin, .person = person_make(artifact, admin_operand(admin, 0),
                                                           admin_operand(admin, 1), &admin->arena)};
    if (!erasure.person.channel.len || !erasure.person.id.len)
        return error_set(&admin->error, "give a channel and the sender's id there");
    erasure.database = state_dir_open_database(admin->loop, admin->root, &admin->error);
    if (!erasure.database || !find_settled_rows(&erasure))
        return false;
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++) {
        if (!erase_in_agent(&erasure, agent))
            return error_wrap(&admin->error, "agent %s", admin_wanted(admin, agent).agent.ptr);
    }
    if (!erase_notes(&erasure, admin->root, STR(SHARED_MEMORY_FOLDER)) || !erase_rows(&erasure))
        return false;
    report(&erasure);
    return true;
}

int command_forget(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, forget);
}
