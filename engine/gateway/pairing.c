#include "engine/gateway/pairing.h"

#include "engine/channels/outbox.h"
#include "engine/core/clock.h"
#include "engine/core/database.h"
#include "engine/core/log.h"
#include "engine/gateway/job.h"
#include "stdlib/base/random.h"

enum { CODE_LENGTH = 8, MOST_WAITING = 3 };

static int64_t expired_before(const struct gateway *gateway)
{
    return clock_wall_ms() - gateway_limits(gateway)->pairing_code_ms;
}

#define PARTY_ARGS(party)                                                                          \
    SQL_STR((party)->where.channel), SQL_STR((party)->where.account), SQL_STR((party)->sender)

bool pairing_is_approved(struct gateway *gateway, const struct pairing_party *party)
{
    return database_read_int(
        gateway->database,
        "SELECT 1 FROM pairings WHERE channel = ? AND account = ? AND sender = ? AND code IS NULL",
        SQL_ARGS(PARTY_ARGS(party)));
}

/* No two of its characters look alike. */
static struct str make_code(struct arena *arena)
{
    static const char alphabet[] = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
    uint8_t random[CODE_LENGTH];
    char code[CODE_LENGTH];
    random_bytes(random, sizeof random);
    for (size_t i = 0; i < CODE_LENGTH; i++)
        code[i] = alphabet[random[i] % (sizeof alphabet - 1)];
    return arena_copy(arena, (struct str){code, sizeof code});
}

static void tell(struct gateway *gateway, const struct destination *to, struct str text)
{
    AUTO(arena_release) struct arena arena = {0};
    if (to->chat.len)
        outbox_add(gateway->outbox, job_new_turn_key(&arena), to, text);
}

void pairing_offer(struct gateway *gateway, const struct pairing_party *party)
{
    /* A code that the sender has already counts as all of them. */
    int64_t waiting = database_read_int(
        gateway->database,
        "SELECT sum(iif(sender = ?3, ?5, 1)) FROM pairings"
        " WHERE channel = ?1 AND account = ?2 AND code IS NOT NULL AND asked_ms >= ?4",
        SQL_ARGS(PARTY_ARGS(party), SQL_INT(expired_before(gateway)), SQL_INT(MOST_WAITING)));
    if (waiting >= MOST_WAITING)
        return;
    AUTO(arena_release) struct arena arena = {0};
    struct str code = make_code(&arena);
    database_write(gateway->database,
                   "DELETE FROM pairings WHERE code IS NOT NULL AND asked_ms < ?",
                   SQL_ARGS(SQL_INT(expired_before(gateway))));
    database_write(
        gateway->database,
        "INSERT OR IGNORE INTO pairings (channel, account, sender, name, chat, code, asked_ms)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        SQL_ARGS(PARTY_ARGS(party), SQL_STR(party->name), SQL_STR(party->where.chat), SQL_STR(code),
                 SQL_INT(clock_wall_ms())));
    log_info("pairing requested", LOG_STR("channel", party->where.channel),
             LOG_STR("account", party->where.account), LOG_STR("sender", party->sender));
    tell(gateway, &party->where,
         arena_printf(&arena,
                      "This assistant does not know you yet. Give its operator the code `%s`, "
                      "to be used as `ocl-engine pairing approve %s`.",
                      code.ptr, code.ptr));
}

void pairing_put_list(struct gateway *gateway, struct buf *json)
{
    database_put_rows(
        gateway->database,
        "SELECT channel, account, sender, name, iif(code IS NULL, 'approved', 'waiting')"
        " AS state, code, " SQL_TIME(
            "asked_ms") " AS asked FROM pairings"
                        " WHERE code IS NULL OR asked_ms >= ? ORDER BY code IS NULL, asked_ms",
        SQL_ARGS(SQL_INT(expired_before(gateway))), json);
}

struct found {
    struct arena arena;
    struct destination where;
};

static bool read_destination(void *context, sqlite3_stmt *row)
{
    struct found *found = context;
    found->where = (struct destination){.channel = database_column(row, 0, &found->arena),
                                        .account = database_column(row, 1, &found->arena),
                                        .chat = database_column(row, 2, &found->arena)};
    return false;
}

bool pairing_approve(struct gateway *gateway, struct str code, struct error *error)
{
    struct found found = {0};
    bool known =
        database_read(
            gateway->database,
            "SELECT channel, account, chat FROM pairings WHERE code = upper(?) AND asked_ms >= ?",
            SQL_ARGS(SQL_STR(code), SQL_INT(expired_before(gateway))), read_destination, &found,
            error) &&
        (found.where.channel.len ||
         error_set(error, "nobody waits with that code; it may have expired"));
    if (known) {
        database_write(gateway->database, "UPDATE pairings SET code = NULL WHERE code = upper(?)",
                       SQL_ARGS(SQL_STR(code)));
        tell(gateway, &found.where, STR("You have been let in. Please send your message again."));
    }
    arena_release(&found.arena);
    return known;
}

bool pairing_revoke(struct gateway *gateway, struct str channel, struct str sender,
                    struct error *error)
{
    const struct sql_arg *args = SQL_ARGS(SQL_STR(channel), SQL_STR(sender));
    if (!database_read_int(gateway->database,
                           "SELECT 1 FROM pairings WHERE channel = ? AND sender = ?", args))
        return error_set(error, "that sender is not paired on that channel");
    database_write(gateway->database, "DELETE FROM pairings WHERE channel = ? AND sender = ?",
                   args);
    return true;
}
