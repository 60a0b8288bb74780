/* Whoever reads a row that has expired deletes it, so a sweep is just a scan. */
#include "engine/os/clock.h"
#include "engine/state/tables/backend.h"
#include "engine/state/tables/codec.h"

#include <assert.h>
#include <stdlib.h>

enum { SWEEP_RETRY_MS = 60000 };

static struct table_call *call_new(struct tables *tables, enum table table,
                                   struct table_handle *handle)
{
    if (!handle)
        return NULL;
    struct table_call *call = NEW(struct table_call);
    *call = (struct table_call){.tables = tables, .handle = handle, .answer.table = table};
    LIST_INSERT_HEAD(&tables->calls, call, of_tables);
    LIST_INSERT_HEAD(&handle->calls, call, of_handle);
    return call;
}

static void call_free(struct table_call *call)
{
    LIST_REMOVE(call, of_tables);
    arena_release(&call->arena);
    free(call);
}

void table_cancel(struct table_handle *handle)
{
    for (struct table_call *call = LIST_FIRST(&handle->calls); call;
         call = LIST_NEXT(call, of_handle))
        call->handle = NULL;
    LIST_INIT(&handle->calls);
}

static void sweep_by(struct tables *tables, int64_t due_ms)
{
    if (tables->sweep_due_ms && due_ms < tables->sweep_due_ms) {
        tables->sweep_due_ms = due_ms > 0 ? due_ms : 1;
        timer_start(&tables->sweep, tables->sweep_due_ms - clock_wall_ms());
    }
}

static int64_t expiry_of(const struct tables *tables, enum table table, const void *row)
{
    return table_specs[table].expiry ? table_specs[table].expiry(row, &tables->limits) : INT64_MAX;
}

void table_call_found(struct table_call *call, struct str key, struct str json)
{
    *VEC_PUSH(&call->arena, &call->answer.found) = (struct table_entry){
        .key = arena_copy(&call->arena, key), .stored = arena_copy(&call->arena, json)};
}

static bool decode_live_rows(struct table_call *call, struct error *error)
{
    struct table_answer *answer = &call->answer;
    int64_t now_ms = clock_wall_ms();
    uint32_t live = 0;
    VEC_EACH (entry, &answer->found) {
        entry->row = row_decode(answer->table, entry->stored, &call->arena);
        if (!entry->row)
            return error_set(error, "a row of the table %s is damaged",
                             table_specs[answer->table].name);
        int64_t expiry_ms = expiry_of(call->tables, answer->table, entry->row);
        if (expiry_ms <= now_ms) {
            table_delete_if(call->tables, answer->table, entry, NULL);
        } else {
            sweep_by(call->tables, expiry_ms);
            answer->found.items[live++] = *entry;
        }
    }
    answer->found.count = live;
    return true;
}

void table_call_end(struct table_call *call, const struct error *error)
{
    struct error damage;
    if (call->handle) {
        if (error || !decode_live_rows(call, &damage))
            call->answer =
                (struct table_answer){call->answer.table, .error = error ? error : &damage};
        LIST_REMOVE(call, of_handle);
        call->handle->answered(call->handle->context, &call->answer);
    }
    call_free(call);
}

void table_scan(struct tables *tables, enum table table, const void *key, size_t fields,
                struct table_handle *handle)
{
    assert(handle);
    struct table_call *call = call_new(tables, table, handle);
    tables->backend->scan(tables, table, row_key(table, key, fields, &call->arena), call);
}

void table_get(struct tables *tables, enum table table, const void *key,
               struct table_handle *handle)
{
    table_scan(tables, table, key, TABLE_MOST_KEY_FIELDS, handle);
}

static struct str whole_key(enum table table, const void *row, struct arena *arena)
{
    return row_key(table, row, TABLE_MOST_KEY_FIELDS, arena);
}

static void put(struct tables *tables, enum table table, const void *row, struct str expected,
                struct table_handle *handle)
{
    AUTO(arena_release) struct arena arena = {0};
    tables->backend->swap(tables, table, whole_key(table, row, &arena), expected,
                          row_encode(table, row, &arena), call_new(tables, table, handle));
    sweep_by(tables, expiry_of(tables, table, row));
}

void table_put(struct tables *tables, enum table table, const void *row,
               struct table_handle *handle)
{
    put(tables, table, row, STR(ANY_ROW), handle);
}

void table_put_if(struct tables *tables, enum table table, const void *row,
                  const struct table_entry *seen, struct table_handle *handle)
{
    put(tables, table, row, seen ? seen->stored : STR(""), handle);
}

void table_delete(struct tables *tables, enum table table, const void *key,
                  struct table_handle *handle)
{
    AUTO(arena_release) struct arena arena = {0};
    tables->backend->swap(tables, table, whole_key(table, key, &arena), STR(ANY_ROW), STR(""),
                          call_new(tables, table, handle));
}

void table_delete_if(struct tables *tables, enum table table, const struct table_entry *seen,
                     struct table_handle *handle)
{
    tables->backend->swap(tables, table, seen->key, seen->stored, STR(""),
                          call_new(tables, table, handle));
}

void table_add(struct tables *tables, enum table table, const void *row,
               struct table_handle *handle)
{
    AUTO(arena_release) struct arena arena = {0};
    tables->backend->add(tables, table, whole_key(table, row, &arena),
                         row_encode(table, row, &arena), call_new(tables, table, handle));
    sweep_by(tables, expiry_of(tables, table, row));
}

bool table_has(struct tables *tables, enum table table, const void *key, bool *has,
               struct error *error)
{
    assert(table_specs[table].is_mirrored);
    AUTO(arena_release) struct arena arena = {0};
    return tables->backend->has(tables, table, whole_key(table, key, &arena), has, error);
}

void table_await(struct tables *tables, const struct table_handle *handle)
{
    while (table_is_awaited(handle))
        event_base_loop(tables->loop, EVLOOP_ONCE);
}

static void on_swept(void *tables, const struct table_answer *answer)
{
    if (answer->error)
        sweep_by(tables, clock_wall_ms() + SWEEP_RETRY_MS);
}

static void sweep(void *context)
{
    struct tables *tables = context;
    tables->sweep_due_ms = INT64_MAX;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (table_specs[table].expiry)
            table_scan(tables, table, NULL, 0, &tables->sweeper);
    }
}

void tables_expire(struct tables *tables, const struct limits *limits)
{
    tables->limits = *limits;
    sweep(tables);
}

void tables_init(struct tables *tables, const struct table_backend *backend,
                 struct event_base *loop, const struct limits *limits)
{
    *tables = (struct tables){backend, loop, *limits, .sweeper = {on_swept, .context = tables}};
    timer_init(&tables->sweep, loop, sweep, tables);
}

void tables_close(struct tables *tables)
{
    if (!tables)
        return;
    for (struct table_call *call = LIST_FIRST(&tables->calls), *next; call; call = next) {
        next = LIST_NEXT(call, of_tables);
        call_free(call);
    }
    timer_release(&tables->sweep);
    tables->backend->free(tables);
}
