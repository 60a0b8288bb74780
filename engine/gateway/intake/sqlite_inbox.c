#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/intake/backlog.h"
#include "engine/gateway/intake/turn_row.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/state/sqlite/database.h"

enum { LISTED_TURNS = 1000 };

struct sqlite_inbox {
    struct inbox interface;
    struct runtime *runtime;
    struct backlog *backlog;
    struct dispatcher *dispatcher;
};

static struct sqlite_inbox *self_of(struct inbox *inbox)
{
    return CONTAINER_OF(inbox, struct sqlite_inbox, interface);
}

/* Sets entry->row, and replaces a set-aside entry of the same event. */
static void add(struct database *database, struct inbox_entry *entry, struct str state,
                struct str reason)
{
    AUTO(buf_release) struct buf message = {0};
    inbox_entry_encode(&message, entry);
    entry->row = (uint64_t)database_write(
        database,
        "INSERT OR REPLACE INTO inbox"
        " (event, received_ms, state, agent, session, matched_by, turn, message, reason)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SQL_ARGS(SQL_STR_OR_NULL(entry->event), SQL_INT(clock_wall_ms()), SQL_STR(state),
                 SQL_STR(entry->agent), SQL_STR(entry->request.session), SQL_STR(entry->matched_by),
                 SQL_STR(entry->request.turn), SQL_STR(buf_str(&message)),
                 SQL_STR_OR_NULL(reason)));
}

static void mark_set_aside(struct database *database, uint64_t row, struct str reason)
{
    database_write(
        database, "UPDATE inbox SET state = 'set-aside', reason = ?, set_aside_ms = ? WHERE id = ?",
        SQL_ARGS(SQL_STR(reason), SQL_INT(clock_wall_ms()), SQL_INT(row)));
}

static void mark(struct inbox *inbox, const struct inbox_entry *entry)
{
    struct str halt = entry->halt ? str_from(outcome_names[entry->halt]) : STR("");
    database_write(self_of(inbox)->runtime->database,
                   "UPDATE inbox SET halt = ?, calls_unstarted = ? WHERE id = ?",
                   SQL_ARGS(SQL_STR_OR_NULL(halt), SQL_INT(entry->request.calls_unstarted),
                            SQL_INT(entry->row)));
}

#define ENTRY_COLUMNS                                                                              \
    "id, event, agent, matched_by, session, turn, reply, state IN ('pending', 'set-aside'),"       \
    " halt, calls_unstarted, message, received_ms"
enum { MESSAGE_COLUMN = 10, RECEIVED_COLUMN };

struct reading {
    struct arena *arena;
    struct inbox_entry *entry;
};

static bool read_entry(void *context, sqlite3_stmt *row)
{
    const struct reading *reading = context;
    *reading->entry = (struct inbox_entry){
        .row = (uint64_t)sqlite3_column_int64(row, 0),
        .event = database_column(row, 1, reading->arena),
        .agent = database_column(row, 2, reading->arena),
        .matched_by = database_column(row, 3, reading->arena),
        .request.session = database_column(row, 4, reading->arena),
        .request.turn = database_column(row, 5, reading->arena),
        .reply = database_column(row, 6, reading->arena),
        .request.replay = sqlite3_column_int(row, 7),
        .halt = outcome_named(database_column(row, 8, reading->arena)),
        .request.calls_unstarted = sqlite3_column_int(row, 9),
    };
    return false;
}

static enum inbox_finding judge_share(const struct sqlite_inbox *self,
                                      const struct inbox_offer *offer)
{
    size_t waiting = dispatcher_sender_bytes(self->dispatcher, offer->entry->sender);
    return offer->handling == INBOX_RUN &&
                   waiting >= runtime_limits(self->runtime)->sender_queued_bytes
               ? INBOX_PAST_SHARE
               : INBOX_NEW;
}

static void offer(struct inbox *inbox, const struct inbox_offer *offer)
{
    const struct sqlite_inbox *self = self_of(inbox);
    const struct runtime *runtime = self->runtime;
    const struct intake_listener *listener = offer->listener;
    struct inbox_entry entry = *offer->entry;
    if (backlog_join(self->backlog, entry.event, listener)) {
        offer->on_handled(offer->context, INBOX_REPEAT, NULL);
        return;
    }
    AUTO(arena_release) struct arena arena = {0};
    struct inbox_entry first = {0};
    struct error error;
    if (entry.event.len &&
        !database_read(runtime->database, "SELECT " ENTRY_COLUMNS " FROM inbox WHERE event = ?",
                       SQL_ARGS(SQL_STR(entry.event)), read_entry,
                       &(struct reading){&arena, &first}, &error)) {
        offer->on_handled(offer->context, INBOX_NEW, &error);
        return;
    }
    /* It was set aside, or its reply could not be recorded. As the same turn, it goes on from what
     * the agent has stored. */
    entry.request.replay = listener && first.request.replay && !first.halt;
    if (entry.request.replay)
        entry.request.turn = first.request.turn;
    bool repeat = first.row && !entry.request.replay;
    enum inbox_finding finding = repeat ? INBOX_REPEAT : judge_share(self, offer);
    enum inbox_handling handling =
        finding == INBOX_PAST_SHARE ? offer->past_share : offer->handling;
    offer->on_handled(offer->context, finding, NULL);
    if (repeat && listener) {
        listener->on_result(
            listener->context,
            &(struct intake_result){.verdict = first.halt ? INTAKE_TURN_FAILED : INTAKE_ANSWERED,
                                    .outcome = first.halt,
                                    .agent = first.agent,
                                    .session = first.request.session,
                                    .matched_by = first.matched_by,
                                    .text = first.halt ? halt_cause(first.halt) : first.reply});
    } else if (!repeat && handling == INBOX_SET_ASIDE) {
        add(runtime->database, &entry, STR("set-aside"), offer->reason);
    } else if (!repeat && handling == INBOX_RUN) {
        add(runtime->database, &entry, STR("pending"), STR(""));
        backlog_add(self->backlog, &entry, listener);
    }
}

static void mark_stopped(struct database *database, uint64_t row)
{
    database_write(
        database,
        "UPDATE inbox SET state = 'stopped', halt = 'stopped', message = NULL WHERE id = ?",
        SQL_ARGS(SQL_INT(row)));
}

static bool conclude(struct inbox *inbox, const struct inbox_conclusion *conclusion)
{
    struct database *database = self_of(inbox)->runtime->database;
    const struct inbox_entry *entry = conclusion->entry;
    if (conclusion->outcome == OUTCOME_STOPPED)
        mark_stopped(database, entry->row);
    else if (conclusion->outcome == OUTCOME_SUSPENDED)
        database_write(database,
                       "UPDATE inbox SET state = 'suspended', halt = 'suspended', calls_unstarted "
                       "= ? WHERE id = ?",
                       SQL_ARGS(SQL_INT(entry->request.calls_unstarted), SQL_INT(entry->row)));
    else if (outcome_is_failure(conclusion->outcome))
        mark_set_aside(database, entry->row, conclusion->text);
    else
        database_write(
            database, "UPDATE inbox SET state = 'answered', message = NULL, reply = ? WHERE id = ?",
            SQL_ARGS(SQL_STR(entry->origin.channel.len ? STR("") : conclusion->text),
                     SQL_INT(entry->row)));
    return true;
}

struct resumption {
    const struct sqlite_inbox *inbox;
    bool is_ordered; /* they were set aside or suspended, and not cut off by a stop of the engine */
    size_t count;
};

static void run_again(struct resumption *resumption, struct inbox_entry *entry)
{
    const struct sqlite_inbox *self = resumption->inbox;
    const struct runtime *runtime = self->runtime;
    entry->request.replay = true;
    bool has_agent = artifact_find_agent(runtime->deployment->artifact, entry->agent) != NO_AGENT;
    bool to_channel = entry->origin.channel.len;
    /* Offline, a customer's message must not be used up by a reply that is never sent. */
    if ((to_channel && runtime->options->offline) ||
        (resumption->is_ordered &&
         (!to_channel || !has_agent || backlog_join(self->backlog, entry->event, NULL))))
        return;
    log_info(has_agent ? "message recovered" : "message set aside; its agent is gone",
             LOG_STR("agent", entry->agent), LOG_STR("session", entry->request.session));
    if (!has_agent) {
        mark_set_aside(runtime->database, entry->row, STR("its agent is gone"));
        return;
    }
    resumption->count++;
    if (resumption->is_ordered) {
        entry->halt = OUTCOME_OK;
        database_write(
            runtime->database,
            "UPDATE inbox SET state = 'pending', reason = NULL, halt = NULL WHERE id = ?",
            SQL_ARGS(SQL_INT(entry->row)));
        backlog_add(self->backlog, entry, NULL);
    } else {
        backlog_adopt(self->backlog, entry, NULL);
    }
}

static bool resume_row(void *context, sqlite3_stmt *row)
{
    struct resumption *resumption = context;
    AUTO(arena_release) struct arena arena = {0};
    struct inbox_entry entry;
    read_entry(&(struct reading){&arena, &entry}, row);
    struct error error;
    AUTO(json_release)
    struct json_object *json =
        json_parse_object(database_column(row, MESSAGE_COLUMN, &arena), &error);
    if (json) {
        inbox_entry_decode(&entry, json, &arena);
        run_again(resumption, &entry);
    } else {
        error_prefix(&error, "it is damaged");
        log_error("message set aside", LOG_INT("entry", (int64_t)entry.row),
                  LOG_STR("session", entry.request.session), LOG_TEXT("reason", error.message));
        mark_set_aside(resumption->inbox->runtime->database, entry.row, str_from(error.message));
    }
    return true;
}

static bool retry(struct inbox *inbox, int64_t id, size_t *count, struct error *error)
{
    struct resumption resumption = {self_of(inbox), .is_ordered = true};
    bool read = database_read(resumption.inbox->runtime->database,
                              "SELECT " ENTRY_COLUMNS
                              " FROM inbox WHERE state = 'set-aside' AND ? IN (0, id) ORDER BY id",
                              SQL_ARGS(SQL_INT(id)), resume_row, &resumption, error);
    *count = resumption.count;
    return read;
}

#define SUSPENDED_ENTRIES "SELECT " ENTRY_COLUMNS " FROM inbox WHERE state = 'suspended'"

static bool resume(struct inbox *inbox, struct str turn, size_t *count, struct error *error)
{
    struct resumption resumption = {self_of(inbox), .is_ordered = true};
    bool read =
        database_read(resumption.inbox->runtime->database, SUSPENDED_ENTRIES " AND turn = ?",
                      SQL_ARGS(SQL_STR(turn)), resume_row, &resumption, error);
    *count = resumption.count;
    return read;
}

struct stopping {
    const struct sqlite_inbox *inbox;
    struct halt_tally *tally;
};

static bool stop_row(void *context, sqlite3_stmt *row)
{
    const struct stopping *stopping = context;
    AUTO(arena_release) struct arena arena = {0};
    struct inbox_entry entry;
    read_entry(&(struct reading){&arena, &entry}, row);
    mark_stopped(stopping->inbox->runtime->database, entry.row);
    dispatcher_report(stopping->inbox->dispatcher, entry.agent, entry.request.session,
                      &(struct job_result){.outcome = OUTCOME_STOPPED});
    stopping->tally->halted++;
    return true;
}

static bool halt(struct inbox *inbox, const struct halt_order *order, struct halt_tally *tally,
                 struct error *error)
{
    const struct sqlite_inbox *self = self_of(inbox);
    *tally = dispatcher_halt(self->dispatcher, order);
    return order->outcome != OUTCOME_STOPPED ||
           database_read(self->runtime->database, SUSPENDED_ENTRIES " AND (? OR turn = ?)",
                         SQL_ARGS(SQL_INT(order->all), SQL_STR(order->turn)), stop_row,
                         &(struct stopping){self, tally}, error);
}

static bool put_suspended(void *json, sqlite3_stmt *row)
{
    AUTO(arena_release) struct arena arena = {0};
    struct inbox_entry entry;
    read_entry(&(struct reading){&arena, &entry}, row);
    turn_row_put(json, &(struct turn_row){entry.request.turn, entry.agent, entry.request.session,
                                          .since_ms = sqlite3_column_int64(row, RECEIVED_COLUMN),
                                          .is_suspended = true});
    return true;
}

static bool put_turns(struct inbox *inbox, struct buf *json, struct error *error)
{
    const struct sqlite_inbox *self = self_of(inbox);
    AUTO(arena_release) struct arena arena = {0};
    struct jobs turns = dispatcher_turns(self->dispatcher, &arena);
    size_t listed = size_min(turns.count, LISTED_TURNS);
    int64_t steady_to_wall_ms = clock_wall_ms() - clock_steady_ms();
    for (size_t i = 0; i < listed; i++) {
        const struct job *job = turns.items[i];
        turn_row_put(json, &(struct turn_row){job->request.turn, job->agent, job->request.session,
                                              .since_ms = job->submitted_ms + steady_to_wall_ms,
                                              .runs = job->worker, .halt = job->halt});
    }
    return database_read(self->runtime->database, SUSPENDED_ENTRIES " ORDER BY id LIMIT ?",
                         SQL_ARGS(SQL_INT(LISTED_TURNS - listed)), put_suspended, json, error);
}

static bool put_list(struct inbox *inbox, struct buf *json, struct error *error)
{
    return database_put_rows(
        self_of(inbox)->runtime->database,
        "SELECT id, state, " SQL_TIME(
            "received_ms") " AS received, session, reason,"
                           " substr(iif(json_valid(message), message ->> 'text', ''), 1, 60) AS "
                           "text"
                           " FROM inbox WHERE state IN ('pending', 'set-aside') ORDER BY id DESC "
                           "LIMIT 1000",
        NULL, json, error);
}

static bool put_counts(struct inbox *inbox, struct buf *json, struct error *error)
{
    return database_put_rows(
        self_of(inbox)->runtime->database,
        "SELECT 'inbox' AS queue, count(*) FILTER (WHERE state = 'pending') AS waiting,"
        " count(*) FILTER (WHERE state = 'set-aside') AS setAside FROM inbox",
        NULL, json, error);
}

struct inbox *sqlite_inbox_open(struct runtime *runtime, struct backlog *backlog,
                                struct dispatcher *dispatcher, struct error *error)
{
    struct sqlite_inbox *inbox = ARENA_NEW(&runtime->arena, struct sqlite_inbox);
    *inbox = (struct sqlite_inbox){
        {offer, conclude, mark, retry, halt, resume, put_turns, put_list, put_counts},
        runtime,
        backlog,
        dispatcher};
    backlog_serve(backlog, &inbox->interface);
    struct resumption resumption = {.inbox = inbox};
    /* What was resumed before a failure is left for the next start, and concludes nothing. */
    bool read =
        database_read(runtime->database,
                      "SELECT " ENTRY_COLUMNS " FROM inbox WHERE state = 'pending' ORDER BY id",
                      NULL, resume_row, &resumption, error);
    return read ? &inbox->interface : NULL;
}
