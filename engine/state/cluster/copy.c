#include "engine/state/cluster/copy.h"

#include "engine/state/sqlite/database.h"

struct copying {
    struct cluster *cluster;
    const char *operation;
    size_t unanswered;
    size_t copied;
    bool failed;
    struct error *error;
};

static void on_copied(void *context, const redisReply *reply, const struct error *error)
{
    struct copying *copying = context;
    copying->unanswered--;
    if (error) {
        copying->failed = true;
        *copying->error = *error;
    } else {
        copying->copied += redis_int(reply) != 0;
    }
}

static bool copy_row(void *context, sqlite3_stmt *row)
{
    struct copying *copying = context;
    AUTO(arena_release) struct arena arena = {0};
    struct strs args = {0};
    for (int i = 0; i < sqlite3_column_count(row); i++)
        strs_push(&arena, &args, database_column(row, i, &arena));
    copying->unanswered++;
    cluster_call(copying->cluster, copying->operation, &args, on_copied, copying);
    return true;
}

bool cluster_copy_rows(struct cluster *to, const char *operation, struct database *from,
                       const char *sql, size_t *copied, struct error *error)
{
    struct copying copying = {to, operation, .error = error};
    bool read = database_read(from, sql, NULL, copy_row, &copying, error);
    while (copying.unanswered)
        event_base_loop(cluster_setup(to)->loop, EVLOOP_ONCE);
    *copied = copying.copied;
    return read && !copying.failed;
}
