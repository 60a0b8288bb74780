/* The pairings of a single node. */
#include "engine/gateway/intake/pairing_backend.h"
#include "engine/os/clock.h"
#include "engine/state/sqlite/database.h"

#define PARTY_ARGS(party)                                                                          \
    SQL_STR((party)->where.channel), SQL_STR((party)->where.account), SQL_STR((party)->sender)

static int64_t expired_before(const struct pairings *pairings)
{
    return clock_wall_ms() - runtime_limits(pairings->runtime)->pairing_code_ms;
}

static bool is_approved(struct pairings *pairings, const struct pairing_party *party,
                        bool *approved, struct error *error)
{
    int64_t found;
    bool read = database_read_int(
        pairings->runtime->database,
        "SELECT 1 FROM pairings WHERE channel = ? AND account = ? AND sender = ? AND code IS NULL",
        SQL_ARGS(PARTY_ARGS(party)), &found, error);
    *approved = found;
    return read;
}

static void offer(struct pairings *pairings, const struct pairing_party *party, struct str code)
{
    struct database *database = pairings->runtime->database;
    int64_t waiting;
    struct error error;
    /* A code that the sender has already counts as all of them. */
    if (!database_read_int(
            database,
            "SELECT sum(iif(sender = ?3, ?5, 1)) FROM pairings"
            " WHERE channel = ?1 AND account = ?2 AND code IS NOT NULL AND asked_ms >= ?4",
            SQL_ARGS(PARTY_ARGS(party), SQL_INT(expired_before(pairings)),
                     SQL_INT(PAIRING_MOST_WAITING)),
            &waiting, &error)) {
        database_fail(database, &error);
        return;
    }
    if (waiting >= PAIRING_MOST_WAITING)
        return;
    database_write(database, "DELETE FROM pairings WHERE code IS NOT NULL AND asked_ms < ?",
                   SQL_ARGS(SQL_INT(expired_before(pairings))));
    database_write(
        database,
        "INSERT OR IGNORE INTO pairings (channel, account, sender, name, chat, code, asked_ms)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        SQL_ARGS(PARTY_ARGS(party), SQL_STR(party->name), SQL_STR(party->where.chat), SQL_STR(code),
                 SQL_INT(clock_wall_ms())));
    pairing_on_code(pairings, party, code, true);
}

struct found {
    struct arena *arena;
    struct destination where;
};

static bool read_destination(void *context, sqlite3_stmt *row)
{
    struct found *found = context;
    found->where = (struct destination){.channel = database_column(row, 0, found->arena),
                                        .account = database_column(row, 1, found->arena),
                                        .chat = database_column(row, 2, found->arena)};
    return false;
}

static void approve(struct pairings *pairings, struct str code, size_t *count)
{
    struct database *database = pairings->runtime->database;
    AUTO(arena_release) struct arena arena = {0};
    struct found found = {.arena = &arena};
    struct error error;
    if (!database_read(
            database,
            "SELECT channel, account, chat FROM pairings WHERE code = upper(?) AND asked_ms >= ?",
            SQL_ARGS(SQL_STR(code), SQL_INT(expired_before(pairings))), read_destination, &found,
            &error))
        database_fail(database, &error);
    *count = found.where.channel.len > 0;
    if (!*count)
        return;
    database_write(database, "UPDATE pairings SET code = NULL WHERE code = upper(?)",
                   SQL_ARGS(SQL_STR(code)));
    pairing_on_approved(pairings, &found.where);
}

static void revoke_sender(struct pairings *pairings, struct str channel, struct str sender,
                          size_t *count)
{
    struct database *database = pairings->runtime->database;
    const struct sql_arg *args = SQL_ARGS(SQL_STR(channel), SQL_STR(sender));
    int64_t found;
    struct error error;
    if (!database_read_int(database,
                           "SELECT count(*) FROM pairings WHERE channel = ? AND sender = ?", args,
                           &found, &error))
        database_fail(database, &error);
    *count = (size_t)found;
    database_write(database, "DELETE FROM pairings WHERE channel = ? AND sender = ?", args);
}

#define ASKED SQL_TIME("asked_ms") " AS asked"

static bool put_list(struct pairings *pairings, struct buf *json, struct error *error)
{
    return database_put_rows(pairings->runtime->database,
                             "SELECT channel, account, sender, name,"
                             " iif(code IS NULL, 'approved', 'waiting') AS state, code, " ASKED
                             " FROM pairings WHERE code IS NULL OR asked_ms >= ?"
                             " ORDER BY code IS NULL, asked_ms",
                             SQL_ARGS(SQL_INT(expired_before(pairings))), json, error);
}

const struct pairing_backend pairings_in_sqlite = {
    .is_approved = is_approved,
    .offer = offer,
    .approve = approve,
    .revoke = revoke_sender,
    .put_list = put_list,
};
