#include "engine/wire/protocol.h"

const char *const streaming_names[] = {"off", "append-only", "retractable", NULL};
static const char *const audience_names[] = {"chat",      "client", "agent", "report",
                                             "heartbeat", "nobody", NULL};
static const char *const prospect_names[] = {"none", "doubtful", "good", NULL};
const char *const outcome_names[] = {
#define OUTCOME(id, name, ...) name,
#include "engine/wire/outcomes.def"
#undef OUTCOME
    NULL};

RECORD(named_value, FIELD(named_value, name), FIELD(named_value, value));
RECORD(worker_secrets, FIELD_LIST(worker_secrets, secrets, named_value),
       FIELD_LIST(worker_secrets, environment, named_value));
RECORD(utterance, FIELD(utterance, from_agent), FIELD(utterance, text));
RECORD(turn_request, FIELD(turn_request, job), FIELD(turn_request, session),
       FIELD(turn_request, turn), FIELD(turn_request, replay), FIELD(turn_request, overtaken),
       FIELD(turn_request, over_budget), FIELD(turn_request, moved),
       FIELD(turn_request, calls_unstarted), FIELD(turn_request, text),
       FIELD(turn_request, speaker), FIELD_LIST(turn_request, files, part),
       FIELD(turn_request, sender_name), FIELD(turn_request, via),
       FIELD_ENUM(turn_request, audience, audience_names),
       FIELD_LIST(turn_request, opening, message), FIELD_LIST(turn_request, steps, message),
       FIELD_LIST(turn_request, client_tools, tool_spec), FIELD(turn_request, follows),
       FIELD(turn_request, extra_prompt), FIELD(turn_request, trusted),
       FIELD(turn_request, to_room), FIELD(turn_request, one_off),
       FIELD(turn_request, reset_before_ms), FIELD_ENUM(turn_request, streaming, streaming_names),
       FIELD(turn_request, withheld_tools), FIELD(turn_request, why));
RECORD(turn_halt, FIELD(turn_halt, job), FIELD_ENUM(turn_halt, outcome, outcome_names));
RECORD(history_request, FIELD(history_request, job), FIELD(history_request, session));
RECORD(listing_request, FIELD(listing_request, job));
RECORD(session_row, FIELD(session_row, key), FIELD(session_row, updated_ms));
RECORD(turn_delta, FIELD(turn_delta, job), FIELD(turn_delta, retract), FIELD(turn_delta, text));
RECORD(usage, FIELD(usage, input), FIELD(usage, cached), FIELD(usage, output));
RECORD(job_result, FIELD(job_result, job), FIELD_ENUM(job_result, outcome, outcome_names),
       FIELD(job_result, text), FIELD_ENUM(job_result, prospect, prospect_names),
       FIELD_LIST(job_result, calls, part), FIELD_RECORD(job_result, usage, usage),
       FIELD_LIST(job_result, history, utterance), FIELD_LIST(job_result, sessions, session_row));
RECORD(service_request, FIELD(service_request, call), FIELD(service_request, job),
       FIELD(service_request, service), FIELD(service_request, payload));
RECORD(service_reply, FIELD(service_reply, call), FIELD(service_reply, ok),
       FIELD(service_reply, payload));
RECORD(worker_failure, FIELD(worker_failure, cause));
RECORD(server_probe, FIELD(server_probe, index));
RECORD(ping, FIELD(ping, number));

const struct record *const message_records[MESSAGE_TYPE_COUNT] = {
#define MESSAGE(name) &name##_record,
#include "engine/wire/messages.def"
#undef MESSAGE
};

enum outcome outcome_named(struct str name)
{
    int outcome = record_enum_value(outcome_names, name);
    return outcome < 0 ? OUTCOME_OK : (enum outcome)outcome;
}

struct str worker_secret(const struct worker_secrets *secrets, struct str name)
{
    VEC_EACH (secret, &secrets->secrets) {
        if (str_eq(secret->name, name))
            return secret->value;
    }
    return STR("");
}

bool client_tool_named(const struct turn_request *turn, struct str name)
{
    VEC_EACH (tool, &turn->client_tools) {
        if (str_eq(tool->name, name))
            return true;
    }
    return false;
}
