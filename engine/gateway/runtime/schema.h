/* The tables of gateway.sqlite, as its first format version has them, and the steps from
 * there. A new row of tables.def needs no step. */
#ifndef OCL_GATEWAY_RUNTIME_SCHEMA_H
#define OCL_GATEWAY_RUNTIME_SCHEMA_H

/* state: pending, answered or set-aside. event is NULL for a message that came without an id.
 * message is JSON, and is dropped once there is a reply. */
#define INBOX_SCHEMA                                                                               \
    "CREATE TABLE inbox ("                                                                         \
    "  id INTEGER PRIMARY KEY, event TEXT UNIQUE, received_ms INTEGER NOT NULL,"                   \
    "  state TEXT NOT NULL, agent TEXT NOT NULL, session TEXT NOT NULL,"                           \
    "  matched_by TEXT NOT NULL, turn TEXT NOT NULL, message TEXT, reply TEXT, reason TEXT,"       \
    "  set_aside_ms INTEGER"                                                                       \
    ") STRICT;"                                                                                    \
    "CREATE INDEX inbox_pending ON inbox (id) WHERE state = 'pending';"

/* state: pending, sent or set-aside. text is Markdown, and is dropped once it is sent. */
#define OUTBOX_SCHEMA                                                                              \
    "CREATE TABLE outbox ("                                                                        \
    "  id INTEGER PRIMARY KEY, key TEXT NOT NULL, part INTEGER NOT NULL,"                          \
    "  created_ms INTEGER NOT NULL, state TEXT NOT NULL DEFAULT 'pending',"                        \
    "  channel TEXT NOT NULL, account TEXT NOT NULL, chat TEXT NOT NULL, thread TEXT NOT NULL,"    \
    "  reply_to TEXT NOT NULL, text TEXT NOT NULL, plain INTEGER NOT NULL DEFAULT 0,"              \
    "  unanswered INTEGER NOT NULL DEFAULT 0, reason TEXT, set_aside_ms INTEGER,"                  \
    "  UNIQUE (key, part)"                                                                         \
    ") STRICT;"                                                                                    \
    "CREATE INDEX outbox_pending ON outbox (channel, account, chat) WHERE state = 'pending';"

/* A later step. message is the service's id: of what a change is made to, or of a post once it is
 * sent. posted_in is the chat in which a post's id holds, if the service named one. */
#define OUTBOX_DELIVERIES_STEP                                                                     \
    "ALTER TABLE outbox ADD COLUMN kind TEXT NOT NULL DEFAULT 'post';"                             \
    "ALTER TABLE outbox ADD COLUMN message TEXT NOT NULL DEFAULT '';"                              \
    "ALTER TABLE outbox ADD COLUMN posted_in TEXT;"

/* code is NULL once the sender is approved. */
#define PAIRING_SCHEMA                                                                             \
    "CREATE TABLE pairings ("                                                                      \
    "  channel TEXT NOT NULL, account TEXT NOT NULL, sender TEXT NOT NULL, name TEXT NOT NULL,"    \
    "  chat TEXT NOT NULL, code TEXT UNIQUE, asked_ms INTEGER NOT NULL,"                           \
    "  PRIMARY KEY (channel, account, sender)"                                                     \
    ") STRICT;"

#define ACCOUNT_SCHEMA                                                                             \
    "CREATE TABLE account_notes ("                                                                 \
    "  channel TEXT NOT NULL, account TEXT NOT NULL, note TEXT NOT NULL,"                          \
    "  PRIMARY KEY (channel, account)"                                                             \
    ") STRICT;"

/* day counts from the Unix epoch, in UTC. */
#define LEDGER_SCHEMA                                                                              \
    "CREATE TABLE tokens_used ("                                                                   \
    "  agent TEXT NOT NULL, day INTEGER NOT NULL, tokens INTEGER NOT NULL,"                        \
    "  PRIMARY KEY (agent, day)"                                                                   \
    ") STRICT;"

/* A job's key is "AGENT/NAME". */
#define CRON_SCHEMA                                                                                \
    "CREATE TABLE cron_jobs ("                                                                     \
    "  job TEXT PRIMARY KEY,"                                                                      \
    "  timing INTEGER NOT NULL," /* a hash of its schedule and zone */                             \
    "  settled INTEGER NOT NULL" /* no slot up to this second is still to run */                   \
    ") WITHOUT ROWID;"                                                                             \
    "CREATE TABLE cron_runs ("                                                                     \
    "  id INTEGER PRIMARY KEY,"                                                                    \
    "  turn TEXT NOT NULL UNIQUE," /* also the key of its reply in the outbox */                   \
    "  job TEXT NOT NULL,"                                                                         \
    "  slot INTEGER NOT NULL," /* 0 for a run by hand */                                           \
    "  started_ms INTEGER NOT NULL,"                                                               \
    "  status TEXT NOT NULL,"                                                                      \
    "  delivery TEXT NOT NULL,"                                                                    \
    "  reason TEXT NOT NULL"                                                                       \
    ");"                                                                                           \
    "CREATE INDEX cron_runs_of_job ON cron_runs (job, status);"                                    \
    "CREATE INDEX cron_runs_unfinished ON cron_runs (id) WHERE status = 'running';"

/* A message's state may also be stopped or suspended. halt names one of these two from the moment
 * that it is ordered. calls_unstarted is as in struct turn_request. */
#define INBOX_HALTS_STEP                                                                           \
    "ALTER TABLE inbox ADD COLUMN halt TEXT;"                                                      \
    "ALTER TABLE inbox ADD COLUMN calls_unstarted INTEGER NOT NULL DEFAULT 0;"                     \
    "CREATE INDEX inbox_suspended ON inbox (id) WHERE state = 'suspended';"

/* Moves all but the inbox and the outbox to where engine/state/tables/ keeps them. */
#define KEY_PART(column) "replace(replace(" column ", '%', '%25'), '|', '%7C') || '|'"
#define MOVE_ROWS(table, key, fields, from)                                                        \
    "CREATE TABLE table_" table                                                                    \
    " (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT, WITHOUT ROWID;"                           \
    "REPLACE INTO table_" table " SELECT " key ", json_object(" fields ") FROM " from ";"
#define ACCOUNT_KEY KEY_PART("channel") " || " KEY_PART("account")
#define PAIRING_FIELDS                                                                             \
    "'channel', channel, 'account', account, 'sender', sender, 'name', name, 'chat', chat,"        \
    "'askedMs', asked_ms"
#define RUN_FIELDS                                                                                 \
    "'job', job, 'turn', turn, 'slot', slot, 'startedMs', started_ms, 'status', status,"           \
    "'delivery', delivery, 'reason', reason"

/* clang-format off */
#define MOVE_INTO_TABLES                                                                           \
    MOVE_ROWS("paired", ACCOUNT_KEY " || " KEY_PART("sender"), PAIRING_FIELDS,                     \
              "pairings WHERE code IS NULL")                                                       \
    MOVE_ROWS("pairing_requests", ACCOUNT_KEY " || " KEY_PART("place"),                            \
              PAIRING_FIELDS ", 'code', code, 'place', place",                                     \
              "(SELECT *, row_number() OVER (PARTITION BY channel, account ORDER BY asked_ms DESC)"\
              " - 1 AS place FROM pairings WHERE code IS NOT NULL)")                               \
    MOVE_ROWS("account_notes", KEY_PART("channel || '/' || account"),                              \
              "'account', channel || '/' || account, 'note', note", "account_notes")               \
    MOVE_ROWS("spending", KEY_PART("day") " || " KEY_PART("agent"),                                \
              "'day', day, 'agent', agent, 'tokens', tokens", "tokens_used")                       \
    MOVE_ROWS("cron_marks", KEY_PART("job"), "'job', job, 'timing', timing, 'settled', settled",   \
              "cron_jobs")                                                                         \
    MOVE_ROWS("cron_running", KEY_PART("job"), RUN_FIELDS,                                         \
              "cron_runs WHERE status = 'running' ORDER BY id")                                    \
    MOVE_ROWS("cron_latest", KEY_PART("job"), RUN_FIELDS,                                          \
              "cron_runs WHERE status NOT IN ('running', 'overlapped') ORDER BY id")               \
    MOVE_ROWS("cron_history", KEY_PART("job") " || " KEY_PART("slot") " || " KEY_PART("turn"),     \
              RUN_FIELDS, "cron_runs WHERE status <> 'running'")                                   \
    "DROP TABLE pairings; DROP TABLE account_notes; DROP TABLE tokens_used;"                       \
    "DROP TABLE cron_jobs; DROP TABLE cron_runs;"
/* clang-format on */

#endif
