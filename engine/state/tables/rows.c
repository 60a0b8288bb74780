#include "engine/state/tables/rows.h"

enum { SPENDING_DAYS_KEPT = 3 }; /* with the day itself */

const char *const run_status_names[] = {"running", "ok", "failed", "missed", "overlapped", NULL};

RECORD(pairing, FIELD(pairing, channel), FIELD(pairing, account), FIELD(pairing, sender),
       FIELD(pairing, name), FIELD(pairing, chat), FIELD(pairing, asked_ms), FIELD(pairing, code),
       FIELD(pairing, place));
RECORD(account_note, FIELD(account_note, account), FIELD(account_note, note));
RECORD(spending, FIELD(spending, day), FIELD(spending, agent), FIELD(spending, tokens));
RECORD(api_token, FIELD(api_token, token));
RECORD(cron_run, FIELD(cron_run, job), FIELD(cron_run, turn), FIELD(cron_run, slot),
       FIELD(cron_run, started_ms), FIELD_ENUM(cron_run, status, run_status_names),
       FIELD(cron_run, delivery), FIELD(cron_run, reason));
RECORD(cron_mark, FIELD(cron_mark, job), FIELD(cron_mark, timing), FIELD(cron_mark, settled));

static int64_t pairing_expiry(const void *row, const struct limits *limits)
{
    const struct pairing *request = row;
    return (int64_t)(request->asked_ms + limits->pairing_code_ms);
}

static int64_t spending_expiry(const void *row, UNUSED const struct limits *limits)
{
    const struct spending *spending = row;
    return (int64_t)((spending->day + SPENDING_DAYS_KEPT) * SPENDING_DAY_MS);
}

const struct table_spec table_specs[TABLE_COUNT] = {
#define TABLE(constant, ...) [TABLE_##constant] = {__VA_ARGS__},
#include "engine/state/tables/tables.def"
#undef TABLE
};
