#include "engine/cli/admin/tables.h"

#include "engine/gateway/runtime/state_dir.h"
#include "engine/state/tables/codec.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/map.h"

bool local_state_open(struct local_state *state, struct admin *admin)
{
    if (state_dir_database_is_old(admin->loop, admin->root) && admin_engine_runs(admin))
        return error_set(&admin->error, "the engine runs an older release; restart it first");
    state->database = state_dir_open_database(admin->loop, admin->root, &admin->error);
    if (state->database)
        state->tables = tables_in_database(admin->loop, state->database,
                                           &admin->deployment->settings->limits, &admin->error);
    return state->tables;
}

void local_state_close(struct local_state *state)
{
    database_close(state->database);
    tables_close(state->tables);
    *state = (struct local_state){0};
}

/* Reads a table's rows, and then writes for some of them. */
struct walk {
    struct admin *admin;
    struct tables *to;
    void (*visit)(struct walk *walk, enum table table, const struct table_entry *entry);
    bool (*erases)(void *context, const struct row_person *person);
    void *context;
    size_t *counts;
    struct table_handle reads;
    struct table_handle writes;
    bool failed;
};

static void note_failure(struct walk *walk, const struct table_answer *answer)
{
    if (!answer->error || walk->failed)
        return;
    walk->failed = true;
    walk->admin->error = *answer->error;
    error_prefix(&walk->admin->error, "%s", table_specs[answer->table].name);
}

static void on_read(void *context, const struct table_answer *answer)
{
    struct walk *walk = context;
    note_failure(walk, answer);
    VEC_EACH (entry, &answer->found)
        walk->visit(walk, answer->table, entry);
}

static void on_written(void *context, const struct table_answer *answer)
{
    struct walk *walk = context;
    note_failure(walk, answer);
    walk->counts[answer->table] += answer->applied;
}

static void walk_table(struct walk *walk, struct tables *from, enum table table)
{
    walk->reads = (struct table_handle){on_read, .context = walk};
    walk->writes = (struct table_handle){on_written, .context = walk};
    table_scan(from, table, NULL, 0, &walk->reads);
    table_await(from, &walk->reads);
    table_await(walk->to, &walk->writes);
}

/* Notes a counter that is there already, by its row's key. */
static void note_counter(struct walk *walk, enum table table, const struct table_entry *entry)
{
    struct arena *arena = &walk->admin->arena;
    uint64_t *counter = ARENA_NEW(arena, uint64_t);
    *counter = *row_counter(table, entry->row);
    map_put(walk->context, arena_copy(arena, entry->key), counter);
}

static void copy_row(struct walk *walk, enum table table, const struct table_entry *entry)
{
    const uint64_t *there = map_get(walk->context, entry->key);
    if (!there) {
        table_put_if(walk->to, table, entry->row, NULL, &walk->writes);
    } else if (*there < *row_counter(table, entry->row)) {
        *row_counter(table, entry->row) -= *there;
        table_add(walk->to, table, entry->row, &walk->writes);
    }
}

bool tables_copy(struct admin *admin, struct tables *from, struct tables *to,
                 size_t counts[static TABLE_COUNT])
{
    struct walk walk = {.admin = admin, .to = to};
    walk.counts = counts;
    for (enum table table = 0; table < TABLE_COUNT && !walk.failed; table++) {
        AUTO(map_release) struct map counters = {0};
        walk.context = &counters;
        walk.visit = note_counter;
        if (table_specs[table].counter)
            walk_table(&walk, to, table);
        walk.visit = copy_row;
        if (!walk.failed)
            walk_table(&walk, from, table);
    }
    return !walk.failed;
}

static void erase_row(struct walk *walk, enum table table, const struct table_entry *entry)
{
    const struct table_spec *spec = &table_specs[table];
    struct row_person person = {row_text(table, entry->row, spec->person.channel),
                                row_text(table, entry->row, spec->person.sender),
                                row_text(table, entry->row, spec->person.chat)};
    if (walk->erases(walk->context, &person))
        table_delete(walk->to, table, entry->row, &walk->writes);
}

bool tables_erase(struct admin *admin, struct tables *tables,
                  bool (*erases)(void *context, const struct row_person *person), void *context,
                  size_t counts[static TABLE_COUNT])
{
    struct walk walk = {admin, tables, erase_row, erases, .context = context};
    walk.counts = counts;
    for (enum table table = 0; table < TABLE_COUNT && !walk.failed; table++) {
        if (table_specs[table].person.sender)
            walk_table(&walk, tables, table);
    }
    return !walk.failed;
}

void tables_report(struct admin *admin, const size_t counts[static TABLE_COUNT], bool only_personal)
{
    size_t sum = 0;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const struct table_spec *spec = &table_specs[table];
        sum += counts[table];
        if (table + 1 < TABLE_COUNT &&
            str_eq(str_from(spec->counted_as), str_from(spec[1].counted_as)))
            continue;
        if (spec->counted_as && (spec->person.sender || !only_personal))
            json_put_int(&admin->report, spec->counted_as, (int64_t)sum);
        sum = 0;
    }
}
