/* The tables of gateway.sqlite, as its first format version has them. */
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

#endif
