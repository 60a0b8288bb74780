#include "engine/gateway/dispatch/ledger.h"

#include "engine/os/clock.h"
#include "engine/state/cluster/copy.h"
#include "engine/state/sqlite/database.h"
#include "stdlib/base/map.h"

#include <stdlib.h>

enum { DAY_MS = 86400000, SAVE_EVERY_MS = 2000 };

struct ledger {
    struct runtime *runtime;
    struct map tallies;
    struct timer save;
};

static bool read_tally(const struct ledger *ledger, struct tally *tally, struct error *error)
{
    int64_t stored = 0;
    if (tally->unread &&
        !database_read_int(ledger->runtime->database,
                           "SELECT tokens FROM tokens_used WHERE agent = ? AND day = ?",
                           SQL_ARGS(SQL_STR(tally->agent), SQL_INT(tally->day)), &stored, error))
        return error_wrap(error, "today's tokens cannot be read");
    tally->tokens_today += (uint64_t)stored;
    tally->unread = false;
    return true;
}

static void read_or_note(const struct ledger *ledger, struct tally *tally)
{
    struct error error;
    if (!read_tally(ledger, tally, &error)) {
        str_free(&tally->last_error);
        tally->last_error = str_clone(str_from(error.message));
    }
}

static void save_tally(const struct ledger *ledger, struct tally *tally)
{
    read_or_note(ledger, tally);
    if (tally->unread)
        return;
    if (tally->unsaved)
        database_write(
            ledger->runtime->database,
            "INSERT OR REPLACE INTO tokens_used (agent, day, tokens) VALUES (?, ?, ?)",
            SQL_ARGS(SQL_STR(tally->agent), SQL_INT(tally->day), SQL_INT(tally->tokens_today)));
    tally->unsaved = false;
}

static void save(void *context)
{
    const struct ledger *ledger = context;
    size_t cursor = 0;
    for (struct tally *tally; (tally = map_next(&ledger->tallies, &cursor));)
        save_tally(ledger, tally);
}

int64_t ledger_day(void)
{
    return clock_wall_ms() / DAY_MS;
}

struct tally *ledger_tally(struct ledger *ledger, struct str agent)
{
    struct tally *tally = map_get(&ledger->tallies, agent);
    if (!tally) {
        tally = NEW(struct tally);
        *tally = (struct tally){.agent = str_clone(agent), .day = -1};
        map_put(&ledger->tallies, tally->agent, tally);
    }
    int64_t today = ledger_day();
    if (tally->day != today) {
        save_tally(ledger, tally);
        tally->day = today;
        tally->tokens_today = 0;
        tally->unread = !ledger->runtime->cluster;
    }
    read_or_note(ledger, tally);
    return tally;
}

bool ledger_spent(struct ledger *ledger, struct str agent, uint64_t *tokens, struct error *error)
{
    struct tally *tally = ledger_tally(ledger, agent);
    if (!read_tally(ledger, tally, error))
        return false;
    *tokens = tally->tokens_today;
    return true;
}

void ledger_count_turn(struct ledger *ledger, struct str agent, enum outcome outcome,
                       int64_t took_ms)
{
    struct tally *tally = ledger_tally(ledger, agent);
    tally->turns[outcome]++;
    tally->turn_ms += (uint64_t)took_ms;
}

void ledger_count_try(struct ledger *ledger, struct str agent, const struct job_result *result)
{
    struct tally *tally = ledger_tally(ledger, agent);
    tally->usage.input += result->usage.input;
    tally->usage.cached += result->usage.cached;
    tally->usage.output += result->usage.output;
    uint64_t tokens = result->usage.input + result->usage.output;
    tally->tokens_today += tokens;
    if (tokens && ledger->runtime->cluster)
        cluster_call(ledger->runtime->cluster, "ledger_add",
                     WORDS(NUMBER(tally->day), agent, NUMBER(tokens)), NULL, NULL);
    else if (tokens)
        tally->unsaved = true;
    if (outcome_is_failure(result->outcome)) {
        str_free(&tally->last_error);
        tally->last_error = str_clone(result->text);
    }
    if (tally->unsaved && !timer_running(&ledger->save))
        timer_start(&ledger->save, SAVE_EVERY_MS);
}

void ledger_learn(struct ledger *ledger, struct str agent, uint64_t tokens_today)
{
    ledger_tally(ledger, agent)->tokens_today = tokens_today;
}

struct refresh {
    struct ledger *ledger;
    ledger_refreshed *done;
    void *context;
};

static void on_totals(void *context, const redisReply *totals, const struct error *error)
{
    struct refresh *refresh = context;
    for (size_t i = 0; !error && i < totals->elements; i += 2)
        ledger_learn(refresh->ledger, redis_text(redis_item(totals, i)),
                     (uint64_t)redis_int(redis_item(totals, i + 1)));
    if (refresh->done)
        refresh->done(refresh->context);
    free(refresh);
}

void ledger_refresh(struct ledger *ledger, ledger_refreshed *done, void *context)
{
    if (!ledger->runtime->cluster) {
        if (done)
            done(context);
        return;
    }
    struct refresh *refresh = NEW(struct refresh);
    *refresh = (struct refresh){ledger, done, context};
    cluster_call(ledger->runtime->cluster, "ledger_totals", WORDS(NUMBER(ledger_day())), on_totals,
                 refresh);
}

struct ledger *ledger_open(struct runtime *runtime)
{
    struct ledger *ledger = NEW(struct ledger);
    ledger->runtime = runtime;
    timer_init(&ledger->save, runtime->loop, save, ledger);
    return ledger;
}

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    save(ledger);
    size_t cursor = 0;
    for (struct tally *tally; (tally = map_next(&ledger->tallies, &cursor));) {
        str_free(&tally->agent);
        str_free(&tally->last_error);
        free(tally);
    }
    map_release(&ledger->tallies);
    timer_release(&ledger->save);
    free(ledger);
}

bool ledger_copy(struct cluster *to, struct database *from, size_t *copied, struct error *error)
{
    return cluster_copy_rows(to, "ledger_import", from,
                             "SELECT day, agent, tokens FROM tokens_used"
                             " WHERE day >= unixepoch() / 86400",
                             copied, error);
}
