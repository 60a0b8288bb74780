/* The holders of a single node. */
#include "engine/gateway/delivery/accounts.h"
#include "engine/state/sqlite/database.h"

#define ACCOUNT_ARGS(account)                                                                      \
    SQL_STR(str_from((account)->channel->name)), SQL_STR((account)->settings.id)

static bool read_note(const struct account *account, struct arena *arena, struct str *note,
                      struct error *error)
{
    return database_read_text(account->holder->holders->runtime->database,
                              "SELECT note FROM account_notes WHERE channel = ? AND account = ?",
                              SQL_ARGS(ACCOUNT_ARGS(account)), arena, note, error);
}

static void load_note(struct holder *holder)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str note;
    struct error error;
    if (read_note(holder->account, &arena, &note, &error))
        holder_on_note(holder, note);
    else
        holder_on_unread_note(holder, &error);
}

/* Asks the database, since an earlier write may have been lost with its commit. */
static void save_note(struct holder *holder, struct str note)
{
    const struct account *account = holder->account;
    AUTO(arena_release) struct arena arena = {0};
    struct str stored;
    struct error error;
    if (!read_note(account, &arena, &stored, &error) || !str_eq(note, stored))
        database_write(
            account->holder->holders->runtime->database,
            "INSERT OR REPLACE INTO account_notes (channel, account, note) VALUES (?, ?, ?)",
            SQL_ARGS(ACCOUNT_ARGS(account), SQL_STR(note)));
}

static void report(const struct accounts *accounts, account_reported *put, struct buf *out)
{
    VEC_EACH (account, &accounts->all) {
        struct account_report own = account_describe(*account);
        put(out, &own);
    }
}

const struct holder_backend holders_in_sqlite = {
    .load_note = load_note,
    .save_note = save_note,
    .report = report,
};
