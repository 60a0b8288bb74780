/* The work of commands on every table of tables.def, so that a new one needs none of its own. */
#ifndef OCL_CLI_ADMIN_TABLES_H
#define OCL_CLI_ADMIN_TABLES_H

#include "engine/cli/admin/admin.h"
#include "engine/state/sqlite/database.h"

/* A single node's database and its tables. The zero value is closed. */
struct local_state {
    struct database *database;
    struct tables *tables;
};

/* Brings it to the present format, unless an engine of the old one is using it. */
MUST_USE bool local_state_open(struct local_state *state, struct admin *admin);
void local_state_close(struct local_state *state);

/* Each adds to counts, by table, the rows that it has changed. */

/* Passes over the rows that are there already, but raises a counter to that of the copy. */
MUST_USE bool tables_copy(struct admin *admin, struct tables *from, struct tables *to,
                          size_t counts[static TABLE_COUNT]);

/* Whom a row names. */
struct row_person {
    struct str channel;
    struct str sender;
    struct str chat;
};

/* Asks of each row that names a person whether to erase it. */
MUST_USE bool tables_erase(struct admin *admin, struct tables *tables,
                           bool (*erases)(void *context, const struct row_person *person),
                           void *context, size_t counts[static TABLE_COUNT]);

/* Adds the counts to the report's open object: all, or those of tables that name a person. */
void tables_report(struct admin *admin, const size_t counts[static TABLE_COUNT],
                   bool only_personal);

#endif
