/* The messages between the gateway and a worker. The gateway does not trust a worker: each message
 * is decoded with checks, and can concern only the jobs that this worker was given. */
#ifndef OCL_WIRE_PROTOCOL_H
#define OCL_WIRE_PROTOCOL_H

#include "engine/wire/message.h"
#include "engine/wire/storage.h"

struct named_value {
    struct str name;
    struct str value;
};

struct worker_secrets {
    VEC(struct named_value) secrets;     /* one that could not be resolved is left out */
    VEC(struct named_value) environment; /* proxies, certificate paths and the time zone */
};

/* Empty if there is none of that name. */
struct str worker_secret(const struct worker_secrets *secrets, struct str name);

/* One line of a conversation, as the people in it saw it. */
struct utterance {
    bool from_agent;
    struct str text;
};

struct utterances {
    VEC_FIELDS(struct utterance);
};

enum streaming {
    STREAMING_OFF,
    STREAMING_APPEND_ONLY, /* text that was sent cannot be taken back, so a late failure is final */
    STREAMING_RETRACTABLE,
};

/* Who gets a turn's reply. */
enum audience {
    AUDIENCE_CHAT,
    AUDIENCE_CLIENT, /* of the API */
    AUDIENCE_AGENT,
    /* A schedule started these. */
    AUDIENCE_REPORT,
    AUDIENCE_HEARTBEAT,
    AUDIENCE_NOBODY,
};

struct turn_request {
    uint64_t job;
    struct str session;
    struct str turn;  /* unique, and the same each time that this turn is sent */
    bool replay;      /* it may have been sent before, so its reply may be stored already */
    bool overtaken;   /* for a replay: any number of turns may have been stored since it began */
    bool over_budget; /* for a replay: it may go on from stored steps, but not begin */
    bool moved;       /* another node may have added to the session since it last ran here */
    /* For a replay: it was suspended before its last stored calls, so they are still to be run. */
    bool calls_unstarted;
    struct str text;
    struct parts files;
    struct str speaker;     /* in a room, who said it */
    struct str sender_name; /* elsewhere */
    struct str via;         /* the channel */
    enum audience audience;
    /* These four come from a client of the API. */
    struct messages opening; /* what came before, if the session has no history of its own */
    struct messages steps;   /* calls since the message, and the client's results, which end it */
    struct tool_specs client_tools;
    struct str follows; /* a stored turn, by its key or by the id of a call that was made in it */
    struct str extra_prompt;
    bool trusted;
    bool to_room;
    bool one_off;             /* the session is kept only for a time */
    uint64_t reset_before_ms; /* if its last message is older than this, it starts afresh */
    enum streaming streaming;
    struct strs withheld_tools;
    struct str why; /* why this agent got it, for an offline reply */
};

/* Whether its session is new, so that the store need not be asked for a past. */
static inline bool turn_stands_alone(const struct turn_request *turn)
{
    return turn->one_off && !turn->follows.len;
}

bool client_tool_named(const struct turn_request *turn, struct str name);

/* The recent part of a session, for showing to its participant. */
struct history_request {
    uint64_t job;
    struct str session;
};

/* The sessions of an agent that were active last. */
struct listing_request {
    uint64_t job;
};

struct session_row {
    struct str key;
    uint64_t updated_ms;
};

/* Provisional text. The reply is what job_result says. */
struct turn_delta {
    uint64_t job;
    bool retract; /* discard all that was sent before */
    struct str text;
};

enum outcome {
#define OUTCOME(id, ...) OUTCOME_##id,
#include "engine/wire/outcomes.def"
#undef OUTCOME
    OUTCOME_COUNT
};

#define OVER_BUDGET_CAUSE "the agent has used its budget.daily_tokens"

static inline bool outcome_is_reply(enum outcome outcome)
{
    return outcome <= OUTCOME_CALLS;
}

static inline bool outcome_is_halt(enum outcome outcome)
{
    return outcome == OUTCOME_STOPPED || outcome == OUTCOME_SUSPENDED;
}

static inline bool outcome_is_failure(enum outcome outcome)
{
    return !outcome_is_reply(outcome) && !outcome_is_halt(outcome);
}

/* OUTCOME_OK for a name that is none, such as an empty one. */
enum outcome outcome_named(struct str name);

/* Has a turn end early: stopped at once, or suspended when its present step is stored. */
struct turn_halt {
    uint64_t job;
    enum outcome outcome;
};

/* Whether a turn that its models failed would succeed later. */
enum prospect {
    PROSPECT_NONE,
    PROSPECT_DOUBTFUL, /* an outage looks like this, but so does a request that breaks a server */
    PROSPECT_GOOD,
};

struct usage {
    uint64_t input; /* tokens, the cached ones included */
    uint64_t cached;
    uint64_t output;
};

struct job_result {
    uint64_t job;
    enum outcome outcome;
    struct str text; /* the reply, or for the operator the cause of a failure */
    enum prospect prospect;
    struct parts calls; /* for the client to make; of a suspended turn, those it has not started */
    struct usage usage;
    struct utterances history;
    VEC(struct session_row) sessions;
};

/* Asks the gateway to do, within a turn, what a worker may not do itself. */
struct service_request {
    uint64_t call;
    uint64_t job;
    struct str service;
    struct str payload; /* a record that the service defines */
};

struct service_reply {
    uint64_t call;
    bool ok;
    struct str payload; /* if not ok, an error for the model to read */
};

struct worker_failure {
    struct str cause;
};

/* Asks whether manifest.mcp_servers[index] lists its tools. */
struct server_probe {
    uint32_t index;
};

struct ping {
    uint64_t number;
};

enum message_type {
#define MESSAGE(name) MESSAGE_##name,
#include "engine/wire/messages.def"
#undef MESSAGE
    MESSAGE_TYPE_COUNT
};

#define MESSAGE(name) extern const struct record name##_record;
#include "engine/wire/messages.def"
#undef MESSAGE

extern const struct record named_value_record;
extern const struct record *const message_records[MESSAGE_TYPE_COUNT];
extern const char *const outcome_names[];
extern const char *const streaming_names[];

#endif
