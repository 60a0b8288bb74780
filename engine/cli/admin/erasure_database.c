/* A person's rows in the database of a single node. */
#include "engine/cli/admin/erasure.h"
#include "engine/cli/admin/files.h"
#include "engine/gateway/intake/notice.h"
#include "engine/gateway/runtime/state_dir.h"
#include "engine/os/paths.h"

/* Each row is its id, whether it waits, and a struct trace. */
static const struct box {
    enum erased_kind kind;
    const char *rows;
    const char *erase;
} boxes[] = {
    {ERASED_INBOX,
     "SELECT id, state = 'pending', ('[' || event || ']') ->> 0, ('[' || event || ']') ->> 2,"
     " session, turn, NULL FROM inbox",
     "DELETE FROM inbox WHERE id = ?"},
    {ERASED_OUTBOX,
     "SELECT id, state = 'pending', channel, chat, '', key,"
     " channel || ' ' || coalesce(posted_in, chat) FROM outbox",
     "DELETE FROM outbox WHERE id = ?"},
};

enum column { COLUMN_ID, COLUMN_WAITS, COLUMN_CHANNEL, COLUMN_PEER, COLUMN_SESSION, COLUMN_MARK };

struct row {
    const struct box *box;
    int64_t id;
};

struct search {
    struct erasure *erasure;
    struct database *database;
    const struct box *box; /* that is being read */
    VEC(struct row) rows;
    bool committed;
};

static struct str text_of(sqlite3_stmt *row, int column)
{
    return str_from((const char *)sqlite3_column_text(row, column));
}

static bool consider_row(void *context, sqlite3_stmt *row)
{
    struct search *search = context;
    struct erasure *erasure = search->erasure;
    struct trace trace = {text_of(row, COLUMN_CHANNEL),
                          text_of(row, COLUMN_PEER),
                          text_of(row, COLUMN_SESSION),
                          {notice_turn(text_of(row, COLUMN_MARK)), text_of(row, COLUMN_MARK + 1)}};
    if (erasure_claim(erasure, &trace)) {
        erasure->waiting |= sqlite3_column_int(row, COLUMN_WAITS) != 0;
        *VEC_PUSH(&erasure->admin->arena, &search->rows) =
            (struct row){search->box, sqlite3_column_int64(row, COLUMN_ID)};
    }
    return true;
}

/* A running engine has a waiting message in memory too, and would store it again. */
static bool find_rows(struct search *search)
{
    struct admin *admin = search->erasure->admin;
    for (search->box = boxes; search->box < boxes + COUNT_OF(boxes); search->box++) {
        if (!database_read(search->database, search->box->rows, NULL, consider_row, search,
                           &admin->error))
            return false;
    }
    search->erasure->waiting = search->erasure->waiting && admin_engine_runs(admin);
    return !search->erasure->waiting ||
           error_set(&admin->error, STILL_UNDER_WAY ", or with the engine stopped");
}

static void on_committed(void *context, const struct error *error)
{
    struct search *search = context;
    search->committed = !error;
    if (error)
        search->erasure->admin->error = *error;
}

static bool erase_rows(struct search *search, struct tables *tables)
{
    struct admin *admin = search->erasure->admin;
    /* The write lock is taken first, so that no id can pass to another row once it is read. */
    database_lock(search->database);
    if (!find_rows(search))
        return false;
    VEC_EACH (row, &search->rows) {
        database_write(search->database, row->box->erase, SQL_ARGS(SQL_INT(row->id)));
        search->erasure->counts[row->box->kind]++;
    }
    database_sync(search->database, on_committed, search);
    database_flush(search->database);
    return search->committed && erasure_in_tables(search->erasure, tables, true) &&
           files_scrub_database(path_join(&admin->arena, admin->root, STR(GATEWAY_DATABASE)),
                                &admin->error);
}

bool erasure_in_database(struct erasure *erasure, bool erases)
{
    struct admin *admin = erasure->admin;
    if (!state_dir_has_database(admin->root))
        return true;
    AUTO(local_state_close) struct local_state local = {0};
    if (!local_state_open(&local, admin) || !erasure_in_tables(erasure, local.tables, false))
        return false;
    struct search search = {erasure, .database = local.database};
    return erases ? erase_rows(&search, local.tables) : find_rows(&search);
}
