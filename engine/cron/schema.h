/* The scheduler's tables in the gateway's database. A job's key is "AGENT/NAME". */
#ifndef OCL_CRON_SCHEMA_H
#define OCL_CRON_SCHEMA_H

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

#endif
