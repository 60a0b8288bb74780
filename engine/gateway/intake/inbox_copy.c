#include "engine/gateway/intake/redis_inbox.h"
#include "engine/state/cluster/await.h"
#include "engine/state/sqlite/database.h"

/* Redis serves nobody else while it runs a batch. */
enum { ROWS_AT_ONCE = 500 };

enum column {
    COLUMN_ID,
    COLUMN_EVENT,
    COLUMN_STATE,
    COLUMN_RECEIVED_MS,
    COLUMN_AGENT,
    COLUMN_SESSION,
    COLUMN_MATCHED_BY,
    COLUMN_TURN,
    COLUMN_MESSAGE,
    COLUMN_REPLY,
    COLUMN_REASON,
    COLUMN_HALT,
    COLUMN_CALLS_UNSTARTED,
};

struct copying {
    struct cluster *cluster;
    const struct artifact *artifact;
    int64_t last_row;
    size_t rows; /* of this page */
    size_t copied;
    bool failed;
    struct error *error;
};

static void on_copied(void *context, const redisReply *reply, const struct error *error)
{
    struct copying *copying = context;
    if (error)
        *copying->error = *error;
    else
        copying->copied += redis_int(reply) || str_is(redis_text(redis_item(reply, 0)), "new");
    copying->failed |= error != NULL;
}

static bool copy_row(void *context, sqlite3_stmt *row)
{
    struct copying *copying = context;
    AUTO(arena_release) struct arena arena = {0};
    struct inbox_entry entry = {.event = database_column(row, COLUMN_EVENT, &arena),
                                .agent = database_column(row, COLUMN_AGENT, &arena),
                                .matched_by = database_column(row, COLUMN_MATCHED_BY, &arena),
                                .request.session = database_column(row, COLUMN_SESSION, &arena),
                                .request.turn = database_column(row, COLUMN_TURN, &arena),
                                .request.replay = true,
                                .request.calls_unstarted =
                                    sqlite3_column_int(row, COLUMN_CALLS_UNSTARTED),
                                .halt = outcome_named(database_column(row, COLUMN_HALT, &arena))};
    struct str state = database_column(row, COLUMN_STATE, &arena);
    copying->last_row = sqlite3_column_int64(row, COLUMN_ID);
    copying->rows++;
    if (str_is(state, "answered") || entry.halt == OUTCOME_STOPPED) {
        int64_t kept_ms = limits_kept_ms(&artifact_settings(copying->artifact)->limits);
        cluster_call(copying->cluster, "inbox_remember",
                     WORDS(entry.event, database_column(row, COLUMN_RECEIVED_MS, &arena),
                           NUMBER(kept_ms), entry.agent, entry.request.session, entry.matched_by,
                           database_column(row, COLUMN_REPLY, &arena),
                           str_from(outcome_names[entry.halt])),
                     on_copied, copying);
        return true;
    }
    struct error damage;
    AUTO(json_release)
    struct json_object *json =
        json_parse_object(database_column(row, COLUMN_MESSAGE, &arena), &damage);
    struct str reason = json ? database_column(row, COLUMN_REASON, &arena) : STR("it is damaged");
    inbox_entry_decode(&entry, json, &arena);
    redis_inbox_call(copying->cluster, copying->artifact,
                     &(struct redis_inbox_order){
                         &entry, json && !str_is(state, "set-aside") ? INBOX_RUN : INBOX_SET_ASIDE,
                         reason, STR(""), on_copied, copying, .past_share = INBOX_RUN,
                         .received_ms = database_column(row, COLUMN_RECEIVED_MS, &arena)});
    return true;
}

/* A message that came without an id is known by its turn, so that it is not copied twice. */
bool redis_inbox_copy(struct cluster *to, struct database *from, const struct artifact *artifact,
                      size_t *copied, struct error *error)
{
    struct copying copying = {to, artifact, .error = error};
    do {
        AUTO(arena_release) struct arena arena = {0};
        copying.rows = 0;
        bool read = database_read(
            from,
            "SELECT id, coalesce(event, json_quote(turn)), state, received_ms, agent, session,"
            " matched_by, turn, message, reply, reason, halt, calls_unstarted FROM inbox"
            " WHERE id > ? AND (event IS NOT NULL OR state <> 'answered') ORDER BY id LIMIT ?",
            SQL_ARGS(SQL_INT(copying.last_row), SQL_INT(ROWS_AT_ONCE)), copy_row, &copying, error);
        copying.failed |= !cluster_await(to, "inbox_counts", NULL, &arena, error) || !read;
    } while (!copying.failed && copying.rows == ROWS_AT_ONCE);
    *copied = copying.copied;
    return !copying.failed;
}
