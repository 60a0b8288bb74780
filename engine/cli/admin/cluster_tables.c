#include "engine/cli/admin/cluster_tables.h"

#include "engine/gateway/cron/state.h"
#include "engine/gateway/delivery/accounts.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/dispatch/ledger.h"
#include "engine/gateway/intake/pairing.h"
#include "engine/gateway/intake/redis_inbox.h"
#include "engine/gateway/runtime/state_dir.h"
#include "stdlib/base/json_writer.h"

/* The inbox follows these, since nodes that are running start on it at once. */
static const struct table {
    const char *name;
    bool (*copy)(struct cluster *to, struct database *from, size_t *copied, struct error *error);
} tables[] = {
    {"pairings", pairings_copy}, {"accounts", accounts_copy_notes}, {"budgets", ledger_copy},
    {"cron", cron_import},       {"outbox", outbox_copy},
};

static bool copy_tables(struct admin *admin, struct database *database)
{
    size_t copied = 0;
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        if (!table->copy(admin->cluster, database, &copied, &admin->error))
            return error_wrap(&admin->error, "%s", table->name);
        json_put_int(&admin->report, table->name, (int64_t)copied);
        copied = 0;
    }
    if (!redis_inbox_copy(admin->cluster, database, admin->deployment->artifact, &copied,
                          &admin->error))
        return error_wrap(&admin->error, "inbox");
    json_put_int(&admin->report, "inbox", (int64_t)copied);
    return true;
}

bool cluster_tables_copy(struct admin *admin)
{
    struct database *database = state_dir_open_database(admin->loop, admin->root, &admin->error);
    bool ok = database && copy_tables(admin, database);
    database_close(database);
    return ok;
}
