#include "engine/gateway/ledger.h"

#include "engine/core/clock.h"
#include "engine/core/database.h"
#include "stdlib/base/map.h"

#include <stdlib.h>

enum { DAY_MS = 86400000, SAVE_EVERY_MS = 2000 };

struct ledger {
    struct gateway *gateway;
    struct map tallies;
    struct timer save;
};

static void save_tally(const struct ledger *ledger, struct tally *tally)
{
    if (tally->unsaved)
        database_write(
            ledger->gateway->database,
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

struct tally *ledger_tally(struct ledger *ledger, struct str agent)
{
    struct tally *tally = map_get(&ledger->tallies, agent);
    if (!tally) {
        tally = NEW(struct tally);
        *tally = (struct tally){.agent = str_clone(agent), .day = -1};
        map_put(&ledger->tallies, tally->agent, tally);
    }
    int64_t today = clock_wall_ms() / DAY_MS;
    if (tally->day != today) {
        save_tally(ledger, tally);
        tally->day = today;
        tally->tokens_today = (uint64_t)database_read_int(
            ledger->gateway->database, "SELECT tokens FROM tokens_used WHERE agent = ? AND day = ?",
            SQL_ARGS(SQL_STR(agent), SQL_INT(today)));
    }
    return tally;
}

void ledger_count_turn(struct ledger *ledger, struct str agent, const struct job_result *result,
                       int64_t took_ms)
{
    struct tally *tally = ledger_tally(ledger, agent);
    tally->turns[result->outcome]++;
    tally->turn_ms += (uint64_t)took_ms;
    tally->usage.input += result->usage.input;
    tally->usage.cached += result->usage.cached;
    tally->usage.output += result->usage.output;
    tally->tokens_today += result->usage.input + result->usage.output;
    tally->unsaved |= result->usage.input || result->usage.output;
    if (result->outcome != OUTCOME_OK) {
        str_free(&tally->last_error);
        tally->last_error = str_clone(result->text);
    }
    if (tally->unsaved && !timer_running(&ledger->save))
        timer_start(&ledger->save, SAVE_EVERY_MS);
}

struct ledger *ledger_open(struct gateway *gateway)
{
    struct ledger *ledger = NEW(struct ledger);
    ledger->gateway = gateway;
    timer_init(&ledger->save, gateway->loop, save, ledger);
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
