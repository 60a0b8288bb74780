/* Tables in a cluster; see tables.lua. */
#include "engine/state/cluster/cluster.h"
#include "engine/state/tables/backend.h"
#include "stdlib/base/map.h"

#include <stdlib.h>

struct redis_tables {
    struct tables tables;
    struct cluster *cluster;
    struct cluster_watcher watcher;
    struct map mirror; /* "TABLE KEY" for each row of a mirrored table, as key and as value */
    size_t loads;      /* of the mirror, under way */
};

static struct redis_tables *own_of(struct tables *tables)
{
    return CONTAINER_OF(tables, struct redis_tables, tables);
}

static struct str name_of(enum table table)
{
    return str_from(table_specs[table].name);
}

static void on_replied(void *context, const redisReply *reply, const struct error *error)
{
    struct table_call *call = context;
    if (!error) {
        call->answer.applied = redis_int(redis_item(reply, 0));
        for (size_t i = 1; i < reply->elements; i += 2)
            table_call_found(call, redis_text(redis_item(reply, i)),
                             redis_text(redis_item(reply, i + 1)));
    }
    table_call_end(call, error);
}

static void run(struct tables *tables, const char *operation, const struct strs *args,
                struct table_call *call)
{
    cluster_call(own_of(tables)->cluster, operation, args, call ? on_replied : NULL, call);
}

static void scan(struct tables *tables, enum table table, struct str prefix,
                 struct table_call *call)
{
    run(tables, "table_scan", WORDS(name_of(table), prefix), call);
}

static void swap(struct tables *tables, enum table table, struct str key, struct str expected,
                 struct str json, struct table_call *call)
{
    run(tables, "table_swap",
        WORDS(name_of(table), key, expected, json, FLAG(table_specs[table].is_mirrored)), call);
}

static void add(struct tables *tables, enum table table, struct str key, struct str json,
                struct table_call *call)
{
    run(tables, "table_add",
        WORDS(name_of(table), key, json, RECORD_JSON_KEY(table_specs[table].counter)), call);
}

static bool has_row(struct tables *tables, enum table table, struct str key, bool *has,
                    UNUSED struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str row = ARENA_CONCAT(&arena, name_of(table), STR(" "), key);
    *has = map_get(&own_of(tables)->mirror, row) != NULL;
    return true;
}

static void mirror_add(struct map *mirror, struct str row)
{
    if (map_get(mirror, row))
        return;
    char *kept = allocated(strndup(str_ptr(row), row.len));
    map_put(mirror, str_from(kept), kept);
}

static void mirror_remove(struct map *mirror, struct str row)
{
    char *kept = map_get(mirror, row);
    if (kept)
        map_remove(mirror, row);
    free(kept);
}

static void mirror_clear(struct map *mirror)
{
    size_t cursor = 0;
    for (char *kept; (kept = map_next(mirror, &cursor));)
        free(kept);
    map_release(mirror);
    *mirror = (struct map){0};
}

static void on_loaded(void *context, const redisReply *rows, const struct error *error)
{
    struct redis_tables *own = context;
    own->loads--;
    if (error)
        return;
    mirror_clear(&own->mirror);
    for (size_t i = 0; i < rows->elements; i++)
        mirror_add(&own->mirror, redis_text(rows->element[i]));
}

static void load_mirror(struct redis_tables *own)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs names = {0};
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (table_specs[table].is_mirrored)
            strs_push(&arena, &names, name_of(table));
    }
    own->loads++;
    cluster_call(own->cluster, "table_mirror", &names, on_loaded, own);
}

/* A load that is under way may be older than the change, and would undo it. */
static void on_change(void *context, struct str change)
{
    struct redis_tables *own = context;
    if (own->loads)
        load_mirror(own);
    (str_starts_with(change, STR("+")) ? mirror_add : mirror_remove)(&own->mirror,
                                                                     str_skip(change, 1));
}

static void on_joined(void *context)
{
    struct redis_tables *own = context;
    load_mirror(own);
    tables_expire(&own->tables, &own->tables.limits);
}

static void free_tables(struct tables *tables)
{
    mirror_clear(&own_of(tables)->mirror);
    free(own_of(tables));
}

struct tables *tables_in_cluster(struct cluster *cluster, const struct limits *limits)
{
    static const struct table_backend backend = {scan, swap, add, has_row, free_tables};
    struct redis_tables *own = NEW(struct redis_tables);
    tables_init(&own->tables, &backend, cluster_setup(cluster)->loop, limits);
    own->cluster = cluster;
    own->watcher = (struct cluster_watcher){
        .on[CLUSTER_JOINED] = on_joined, .topic = "row", .on_message = on_change, .context = own};
    cluster_watch(cluster, &own->watcher);
    return &own->tables;
}
