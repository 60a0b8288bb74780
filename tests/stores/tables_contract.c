/* What table.h promises, for whichever store tables.test.mjs names: a file, or a Redis URL. */
#include "engine/os/clock.h"
#include "engine/state/cluster/cluster.h"
#include "engine/state/sqlite/database.h"
#include "engine/state/tables/codec.h"
#include "engine/state/tables/table.h"
#include "tests/unit/unit.h"

enum { LEASE_MS = 60000, CODE_MS = 3600000 };

struct store {
    struct arena arena;
    const char *place;
    struct event_base *loop;
    struct database *database;
    struct cluster *cluster;
    struct tables *tables;
    struct table_handle handle;
    size_t answers;
    struct table_answer last; /* a copy */
};

static void keep_answer(void *context, const struct table_answer *answer)
{
    struct store *store = context;
    store->answers++;
    store->last = (struct table_answer){answer->table, .applied = answer->applied};
    if (answer->error)
        store->last.error = ARENA_NEW(&store->arena, struct error);
    VEC_EACH (entry, &answer->found) {
        *VEC_PUSH(&store->arena, &store->last.found) = (struct table_entry){
            row_decode(answer->table, entry->stored, &store->arena),
            arena_copy(&store->arena, entry->key), arena_copy(&store->arena, entry->stored)};
    }
}

static void open_store(struct store *store)
{
    static const struct database_schema schema = {0};
    const struct limits limits = {.pairing_code_ms = CODE_MS};
    struct error error;
    if (str_starts_with(str_from(store->place), STR("redis:"))) {
        store->cluster =
            cluster_open(&(struct cluster_setup){store->loop, str_from(store->place), STR("ocl"),
                                                 STR("a"), .lease_ms = LEASE_MS},
                         &error);
        store->tables = tables_in_cluster(store->cluster, &limits);
        while (cluster_problem(store->cluster))
            event_base_loop(store->loop, EVLOOP_ONCE);
    } else {
        store->database = database_open(store->loop, store->place, &schema, &error);
        store->tables = tables_in_database(store->loop, store->database, &limits, &error);
    }
    assert_non_null(store->tables);
}

static void close_store(struct store *store)
{
    cluster_stop(store->cluster);
    cluster_close(store->cluster);
    database_close(store->database);
    tables_close(store->tables);
}

static const struct table_answer *settle(struct store *store)
{
    assert_true(table_is_awaited(&store->handle));
    table_await(store->tables, &store->handle);
    assert_null(store->last.error);
    return &store->last;
}

static const struct table_answer *scan(struct store *store, enum table table, const void *key,
                                       size_t fields)
{
    table_scan(store->tables, table, key, fields, &store->handle);
    return settle(store);
}

/* NULL if there is none. */
static const struct table_entry *get(struct store *store, enum table table, const void *key)
{
    table_get(store->tables, table, key, &store->handle);
    assert_in_range(settle(store)->found.count, 0, 1);
    return store->last.found.items;
}

static const char *note_of(struct store *store, const char *account)
{
    const struct table_entry *entry =
        get(store, TABLE_ACCOUNT_NOTES, &(struct account_note){.account = str_from(account)});
    return entry ? ((const struct account_note *)entry->row)->note.ptr : "(none)";
}

#define NOTE(account, note) TABLE_ACCOUNT_NOTES, (&(struct account_note){STR(account), STR(note)})

static void a_row_outlasts_a_restart_whole(void **state)
{
    struct store *store = *state;
    const struct cron_mark mark = {STR("a/\"żółć\" 50%|\n"), INT64_MAX, 7};
    table_put(store->tables, TABLE_CRON_MARKS, &mark, &store->handle);
    assert_true(settle(store)->applied);
    close_store(store);
    open_store(store);
    const struct cron_mark *found = get(store, TABLE_CRON_MARKS, &mark)->row;
    assert_string_equal(found->job.ptr, mark.job.ptr);
    assert_int_equal(found->timing, mark.timing);
    table_delete(store->tables, TABLE_CRON_MARKS, &mark, NULL);
    assert_null(get(store, TABLE_CRON_MARKS, &mark));
}

static void a_read_sees_earlier_writes_and_no_later_ones(void **state)
{
    struct store *store = *state;
    table_put(store->tables, NOTE("order", "before"), NULL);
    table_get(store->tables, NOTE("order", ""), &store->handle);
    table_put(store->tables, NOTE("order", "after"), NULL);
    const struct account_note *found = settle(store)->found.items[0].row;
    assert_string_equal(found->note.ptr, "before");
    assert_string_equal(note_of(store, "order"), "after");
}

static void a_cancelled_call_is_made_but_not_answered(void **state)
{
    struct store *store = *state;
    store->answers = 0;
    table_put(store->tables, NOTE("cancelled", "kept"), &store->handle);
    table_get(store->tables, NOTE("cancelled", ""), &store->handle);
    assert_int_equal(store->answers, 0);
    table_cancel(&store->handle);
    assert_string_equal(note_of(store, "cancelled"), "kept");
    assert_int_equal(store->answers, 1);
}

static void a_condition_holds_only_for_the_row_that_was_seen(void **state)
{
    struct store *store = *state;
    table_put_if(store->tables, NOTE("if", "first"), NULL, &store->handle);
    assert_true(settle(store)->applied);
    table_put_if(store->tables, NOTE("if", "rival"), NULL, &store->handle);
    assert_false(settle(store)->applied);
    const struct table_entry *first = store->last.found.items;
    assert_string_equal(((const struct account_note *)first->row)->note.ptr, "first");

    table_put_if(store->tables, NOTE("if", "second"), first, &store->handle);
    assert_true(settle(store)->applied);
    table_put_if(store->tables, NOTE("if", "late"), first, NULL);
    table_delete_if(store->tables, TABLE_ACCOUNT_NOTES, first, NULL);
    assert_string_equal(note_of(store, "if"), "second");
    table_delete_if(store->tables, TABLE_ACCOUNT_NOTES, store->last.found.items, NULL);
    assert_string_equal(note_of(store, "if"), "(none)");
}

static void a_scan_matches_whole_fields_in_order(void **state)
{
    static const char *const keys[][2] = {{"a", "ż"},  {"a|0", "x"}, {"a", "b"},
                                          {"ab", "x"}, {"a", ""},    {"a%7C0", "x"}};
    struct store *store = *state;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        table_put(store->tables, TABLE_CRON_HISTORY,
                  &(struct cron_run){str_from(keys[i][0]), .turn = str_from(keys[i][1])}, NULL);
    assert_int_equal(scan(store, TABLE_CRON_HISTORY, NULL, 0)->found.count, COUNT_OF(keys));
    const struct table_answer *of_a =
        scan(store, TABLE_CRON_HISTORY, &(struct cron_run){.job = STR("a")}, 1);
    assert_int_equal(of_a->found.count, 3);
    assert_string_equal(of_a->found.items[0].key.ptr, "a|0|b|");
    assert_string_equal(of_a->found.items[2].key.ptr, "a|0|ż|");
}

static void additions_are_summed(void **state)
{
    struct store *store = *state;
    const struct spending spent = {(uint64_t)clock_wall_ms() / SPENDING_DAY_MS, STR("\"tokens\":1"),
                                   3000000000};
    for (int i = 0; i < 3; i++)
        table_add(store->tables, TABLE_SPENDING, &spent, NULL);
    const struct spending *sum = get(store, TABLE_SPENDING, &spent)->row;
    assert_int_equal(sum->tokens, 3 * spent.tokens);
    assert_string_equal(sum->agent.ptr, spent.agent.ptr);
}

static void an_expired_row_is_not_found_and_is_deleted(void **state)
{
    struct store *store = *state;
    const struct pairing request = {.asked_ms = (uint64_t)clock_wall_ms() - CODE_MS / 2};
    table_put(store->tables, TABLE_PAIRING_REQUESTS, &request, NULL);
    assert_non_null(get(store, TABLE_PAIRING_REQUESTS, &request));
    tables_expire(store->tables, &(struct limits){.pairing_code_ms = CODE_MS / 4});
    assert_null(get(store, TABLE_PAIRING_REQUESTS, &request));
    tables_expire(store->tables, &(struct limits){.pairing_code_ms = CODE_MS});
    assert_null(get(store, TABLE_PAIRING_REQUESTS, &request));
}

static bool has(const struct store *store, const struct pairing *key)
{
    bool found = false;
    struct error error;
    assert_true(table_has(store->tables, TABLE_PAIRED, key, &found, &error));
    return found;
}

static void a_mirrored_row_is_known_without_waiting(void **state)
{
    struct store *store = *state;
    const struct pairing paired = {STR("telegram"), STR("default"), .sender = STR("42")};
    assert_false(has(store, &paired));
    table_put(store->tables, TABLE_PAIRED, &paired, &store->handle);
    settle(store);
    close_store(store);
    open_store(store);
    assert_true(has(store, &paired));
    table_delete(store->tables, TABLE_PAIRED, &paired, NULL);
    while (has(store, &paired))
        event_base_loop(store->loop, EVLOOP_ONCE);
}

static void store_json(const struct store *store, struct str json)
{
    if (store->cluster)
        cluster_call(store->cluster, "table_swap",
                     WORDS(STR("account_notes"), STR("raw|"), STR("*"), json, FLAG(false)), NULL,
                     NULL);
    else
        database_write(store->database, "REPLACE INTO table_account_notes VALUES ('raw|', ?)",
                       SQL_ARGS(SQL_STR(json)));
}

static void fields_may_be_added_but_a_damaged_row_is_an_error(void **state)
{
    struct store *store = *state;
    store_json(store, STR("{\"account\":\"raw\",\"later\":[1]}"));
    assert_string_equal(note_of(store, "raw"), "");
    store_json(store, STR("{\"account\":\"raw\",\"note\":7}"));
    table_get(store->tables, NOTE("raw", ""), &store->handle);
    table_await(store->tables, &store->handle);
    assert_non_null(store->last.error);
}

static void writes_of_one_pass_fail_together(void **state)
{
    struct store *store = *state;
    table_put(store->tables, NOTE("lost", "one"), NULL);
    table_put(store->tables, NOTE("lost too", "two"), &store->handle);
    if (store->cluster)
        cluster_stop(store->cluster);
    else
        database_fail(store->database, &(struct error){.message = "the disk is full"});
    table_await(store->tables, &store->handle);
    assert_non_null(store->last.error);
    close_store(store);
    open_store(store);
    assert_string_equal(note_of(store, "lost"), "(none)");
    assert_string_equal(note_of(store, "lost too"), "(none)");
}

int main(int argc, char **argv)
{
    struct store store = {.place = argv[argc - 1], .loop = loop_new()};
    store.handle = (struct table_handle){keep_answer, .context = &store};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_row_outlasts_a_restart_whole, &store),
        cmocka_unit_test_prestate(a_read_sees_earlier_writes_and_no_later_ones, &store),
        cmocka_unit_test_prestate(a_cancelled_call_is_made_but_not_answered, &store),
        cmocka_unit_test_prestate(a_condition_holds_only_for_the_row_that_was_seen, &store),
        cmocka_unit_test_prestate(a_scan_matches_whole_fields_in_order, &store),
        cmocka_unit_test_prestate(additions_are_summed, &store),
        cmocka_unit_test_prestate(an_expired_row_is_not_found_and_is_deleted, &store),
        cmocka_unit_test_prestate(a_mirrored_row_is_known_without_waiting, &store),
        cmocka_unit_test_prestate(fields_may_be_added_but_a_damaged_row_is_an_error, &store),
        cmocka_unit_test_prestate(writes_of_one_pass_fail_together, &store),
    };
    open_store(&store);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    close_store(&store);
    event_base_free(store.loop);
    arena_release(&store.arena);
    return failed;
}
