/* What the operator's subcommands call, over the control socket. An answer is an object of lists of
 * flat rows, or of one message, so that one printer serves them all. */
#include "engine/api/endpoint.h"
#include "engine/channels/accounts.h"
#include "engine/channels/outbox.h"
#include "engine/cron/scheduler.h"
#include "engine/gateway/backlog.h"
#include "engine/gateway/dispatcher.h"
#include "engine/gateway/ledger.h"
#include "engine/gateway/pairing.h"
#include "engine/memory/shared.h"
#include "stdlib/base/json_writer.h"

static void answer_list(const struct api_call *call, const char *name,
                        void (*put_items)(struct gateway *gateway, struct buf *json))
{
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_open_array(&json, name);
    put_items(call->gateway, &json);
    buf_add(&json, STR("]}"));
    http_answer_json(call->http, 200, buf_str(&json));
}

struct confirmation {
    struct http_request *http;
    struct str message;
};

static void on_committed(void *context, const struct error *error)
{
    const struct confirmation *confirmation = context;
    if (error) {
        http_refuse(confirmation->http, 503, "unavailable", "%s", error->message);
        return;
    }
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_put_str(&json, "message", confirmation->message);
    json_close_object(&json);
    http_answer_json(confirmation->http, 200, buf_str(&json));
}

/* Reports a change once it is on disk, or the error if there was none. */
static void confirm(const struct api_call *call, bool changed, struct str message,
                    const struct error *error)
{
    if (!changed) {
        http_refuse(call->http, 404, "not_found", "%s", error->message);
        return;
    }
    struct confirmation *confirmation = ARENA_NEW(&call->http->arena, struct confirmation);
    *confirmation = (struct confirmation){call->http, message};
    database_sync(call->gateway->database, on_committed, confirmation);
}

/* The body is a list of the subcommand's operands. */
static struct str operand(const struct api_call *call, size_t index)
{
    struct error ignored;
    AUTO(json_release) struct json_object *list = json_parse(buf_str(&call->http->body), &ignored);
    return arena_copy(&call->http->arena, json_str(json_at(list, index)));
}

static void put_agent(struct gateway *gateway, struct buf *json, uint32_t agent)
{
    AUTO(arena_release) struct arena arena = {0};
    const struct manifest *manifest =
        artifact_manifest(gateway->deployment->artifact, agent, &arena);
    const struct tally *tally = ledger_tally(gateway->ledger, manifest->id);
    struct agent_load load = dispatcher_load(gateway->dispatcher, manifest->id);
    uint64_t failed = 0;
    for (size_t outcome = OUTCOME_OK + 1; outcome < OUTCOME_COUNT; outcome++)
        failed += tally->turns[outcome];
    json_open_object(json, NULL);
    json_put_str(json, "agent", manifest->id);
    json_put_str(json, "worker", load.has_worker ? STR("running") : STR("stopped"));
    json_put_int(json, "queued", (int64_t)load.jobs);
    json_put_int(json, "answered", (int64_t)tally->turns[OUTCOME_OK]);
    json_put_int(json, "failed", (int64_t)failed);
    json_put_int(json, "tokensToday", (int64_t)tally->tokens_today);
    if (manifest->daily_tokens)
        json_put_int(json, "budget", (int64_t)manifest->daily_tokens);
    json_put_str(json, "lastError", tally->last_error);
    json_close_object(json);
}

static void put_account(struct buf *json, const struct account *account)
{
    json_open_object(json, NULL);
    json_put_str(json, "channel", str_from(account->channel->name));
    json_put_str(json, "account", account->settings.id);
    json_put_str(json, "health", str_from(account_health_names[account->health]));
    json_put_str(json, "lastError", account->problem);
    json_close_object(json);
}

void control_status(const struct api_call *call)
{
    struct gateway *gateway = call->gateway;
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_open_array(&json, "agents");
    for (uint32_t agent = 0; agent < artifact_agent_count(gateway->deployment->artifact); agent++)
        put_agent(gateway, &json, agent);
    json_close_array(&json);
    json_open_array(&json, "memory");
    memory_put_status(gateway, &json);
    json_close_array(&json);
    json_open_array(&json, "accounts");
    VEC_EACH (account, &gateway->accounts->all)
        put_account(&json, *account);
    json_close_array(&json);
    json_open_array(&json, "queues");
    database_put_rows(
        gateway->database,
        "SELECT 'inbox' AS queue, count(*) FILTER (WHERE state = 'pending') AS waiting,"
        " count(*) FILTER (WHERE state = 'set-aside') AS setAside FROM inbox UNION ALL"
        " SELECT 'outbox', count(*) FILTER (WHERE state = 'pending'),"
        " count(*) FILTER (WHERE state = 'set-aside') FROM outbox",
        NULL, &json);
    buf_add(&json, STR("]}"));
    http_answer_json(call->http, 200, buf_str(&json));
}

/* For a command that has locked the agent's placement, and asks until its last worker has gone. */
void control_sessions_release(const struct api_call *call)
{
    struct dispatcher *dispatcher = call->gateway->dispatcher;
    dispatcher_replace_worker(dispatcher, operand(call, 0));
    bool busy = dispatcher_load(dispatcher, operand(call, 0)).has_worker;
    http_answer_json(call->http, 200,
                     busy ? STR("{\"released\":false}") : STR("{\"released\":true}"));
}

void control_pairing_list(const struct api_call *call)
{
    answer_list(call, "pairings", pairing_put_list);
}

void control_pairing_approve(const struct api_call *call)
{
    struct error error;
    confirm(call, pairing_approve(call->gateway, operand(call, 0), &error), STR("approved"),
            &error);
}

void control_pairing_revoke(const struct api_call *call)
{
    struct error error;
    confirm(call, pairing_revoke(call->gateway, operand(call, 0), operand(call, 1), &error),
            STR("revoked"), &error);
}

static void put_jobs(struct gateway *gateway, struct buf *json)
{
    scheduler_put_list(gateway->scheduler, json);
}

void control_cron_list(const struct api_call *call)
{
    answer_list(call, "jobs", put_jobs);
}

void control_cron_run(const struct api_call *call)
{
    struct error error;
    bool started = scheduler_run_now(call->gateway->scheduler, operand(call, 0), &error);
    confirm(call, started, STR("started; 'cron list' shows how it ends"), &error);
}

static void put_outbox(struct gateway *gateway, struct buf *json)
{
    outbox_put_list(gateway->outbox, json);
}

static void put_inbox(struct gateway *gateway, struct buf *json)
{
    inbox_put_list(gateway->database, json);
}

void control_outbox_list(const struct api_call *call)
{
    answer_list(call, "outbox", put_outbox);
}

void control_inbox_list(const struct api_call *call)
{
    answer_list(call, "inbox", put_inbox);
}

/* 0 stands for all, and -1 for none. */
static int64_t chosen_row(const struct api_call *call)
{
    uint64_t id = 0;
    if (str_is(operand(call, 0), "all"))
        return 0;
    return str_to_uint(operand(call, 0), INT64_MAX, &id) && id ? (int64_t)id : -1;
}

static void confirm_retry(const struct api_call *call, size_t count)
{
    struct error error;
    error_format(&error, 0, "nothing of that id is set aside and can be tried again");
    confirm(call, count || chosen_row(call) == 0,
            arena_printf(&call->http->arena, "%zu will be tried again", count), &error);
}

void control_outbox_retry(const struct api_call *call)
{
    outbox_wake(call->gateway->outbox);
    confirm_retry(call, outbox_retry(call->gateway->outbox, chosen_row(call)));
}

void control_inbox_retry(const struct api_call *call)
{
    size_t count = 0;
    struct error error;
    if (backlog_retry(call->gateway->backlog, chosen_row(call), &count, &error))
        confirm_retry(call, count);
    else
        http_refuse(call->http, 503, "unavailable", "%s", error.message);
}
