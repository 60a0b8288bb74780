#include "engine/gateway/dispatch/ledger.h"

#include "engine/os/clock.h"
#include "stdlib/base/map.h"

#include <stdlib.h>

enum { SAVE_EVERY_MS = 2000 };
enum { BY_DAY = 1 }; /* fields of a key */

struct ledger {
    struct runtime *runtime;
    struct map tallies;
    struct timer save;
    struct table_handle refresh;
    int64_t day;
    bool is_unread; /* the tokens from before this start are not in the tallies yet */
    struct error why_unread;
};

static void add_tokens(const struct ledger *ledger, const struct tally *tally, uint64_t tokens,
                       struct table_handle *handle)
{
    table_add(ledger->runtime->tables, TABLE_SPENDING,
              &(struct spending){(uint64_t)tally->day, tally->agent, tokens}, handle);
}

/* Tokens that could not be stored go with the next ones. */
static void on_saved(void *context, const struct table_answer *answer)
{
    struct tally *tally = context;
    if (answer->error)
        tally->unsaved += tally->saving;
    tally->saving = 0;
}

static void save(void *context)
{
    const struct ledger *ledger = context;
    size_t cursor = 0;
    for (struct tally *tally; (tally = map_next(&ledger->tallies, &cursor));) {
        if (tally->unsaved)
            add_tokens(ledger, tally, tally->unsaved, &tally->saved);
        tally->saving += tally->unsaved;
        tally->unsaved = 0;
    }
}

int64_t ledger_day(void)
{
    return clock_wall_ms() / SPENDING_DAY_MS;
}

static void begin_day(const struct ledger *ledger, struct tally *tally, int64_t day)
{
    table_cancel(&tally->saved);
    if (tally->unsaved)
        add_tokens(ledger, tally, tally->unsaved, NULL);
    uint64_t known = tally->left.day == (uint64_t)day ? tally->left.tokens : 0;
    tally->left = (struct spending){(uint64_t)tally->day, .tokens = tally->tokens_today};
    tally->day = day;
    tally->tokens_today = known;
    tally->unsaved = tally->saving = 0;
}

struct tally *ledger_tally(struct ledger *ledger, struct str agent)
{
    struct tally *tally = map_get(&ledger->tallies, agent);
    if (!tally) {
        tally = NEW(struct tally);
        *tally = (struct tally){.agent = str_clone(agent), .saved = {on_saved, .context = tally}};
        map_put(&ledger->tallies, tally->agent, tally);
    }
    int64_t today = ledger_day();
    if (tally->day != today)
        begin_day(ledger, tally, today);
    /* The clock may have come to a day that has tokens from before this start. */
    if (ledger->day != today)
        ledger_refresh(ledger);
    return tally;
}

bool ledger_spent(struct ledger *ledger, struct str agent, uint64_t *tokens, struct error *error)
{
    *tokens = ledger_tally(ledger, agent)->tokens_today;
    if (!ledger->is_unread)
        return true;
    ledger_refresh(ledger);
    *error = ledger->why_unread;
    return error_wrap(error, "today's tokens cannot be read");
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
    /* The next turn's node must know at once. Alone, that would cost an fsync a turn. */
    if (tokens && ledger->runtime->cluster)
        add_tokens(ledger, tally, tokens, NULL);
    else
        tally->unsaved += tokens;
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

/* A tally may have grown since the table was read. */
static void on_refreshed(void *context, const struct table_answer *answer)
{
    struct ledger *ledger = context;
    if (answer->error)
        ledger->why_unread = *answer->error;
    else
        ledger->is_unread = false;
    VEC_EACH (entry, &answer->found) {
        const struct spending *stored = entry->row;
        struct tally *tally = ledger_tally(ledger, stored->agent);
        uint64_t tokens = stored->tokens + tally->unsaved;
        if (stored->day == (uint64_t)tally->day && tokens > tally->tokens_today)
            tally->tokens_today = tokens;
    }
}

void ledger_refresh(struct ledger *ledger)
{
    ledger->day = ledger_day();
    table_scan(ledger->runtime->tables, TABLE_SPENDING,
               &(struct spending){.day = (uint64_t)ledger->day}, BY_DAY, &ledger->refresh);
}

/* In a cluster, each turn comes with its agent's tokens. */
struct ledger *ledger_open(struct runtime *runtime)
{
    struct ledger *ledger = NEW(struct ledger);
    *ledger = (struct ledger){runtime, .refresh = {on_refreshed, .context = ledger},
                              .is_unread = !runtime->cluster,
                              .why_unread.message = "the store has not answered yet"};
    timer_init(&ledger->save, runtime->loop, save, ledger);
    ledger_refresh(ledger);
    return ledger;
}

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    save(ledger);
    table_cancel(&ledger->refresh);
    size_t cursor = 0;
    for (struct tally *tally; (tally = map_next(&ledger->tallies, &cursor));) {
        table_cancel(&tally->saved);
        str_free(&tally->agent);
        str_free(&tally->last_error);
        free(tally);
    }
    map_release(&ledger->tallies);
    timer_release(&ledger->save);
    free(ledger);
}
