/* The subcommand "status". */
#include "engine/gateway/control/answer.h"
#include "engine/gateway/control/mount.h"
#include "engine/gateway/delivery/accounts.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/dispatch/ledger.h"
#include "engine/gateway/dispatch/pins.h"
#include "engine/gateway/intake/inbox.h"
#include "engine/gateway/runtime/node.h"
#include "engine/gateway/services/memory/shared.h"
#include "stdlib/base/json_writer.h"

enum { CLUSTER_LISTS = 2 }; /* the last of them */

static const struct overview *overview_of(const struct api_call *call)
{
    return call->part;
}

static void put_agent(const struct api_call *call, struct buf *json, uint32_t agent)
{
    AUTO(arena_release) struct arena arena = {0};
    const struct manifest *manifest =
        artifact_manifest(call->runtime->deployment->artifact, agent, &arena);
    const struct tally *tally = ledger_tally(overview_of(call)->ledger, manifest->id);
    struct agent_load load = dispatcher_load(overview_of(call)->dispatcher, manifest->id);
    uint64_t answered = 0;
    uint64_t failed = 0;
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        answered += outcome_is_reply(outcome) ? tally->turns[outcome] : 0;
        failed += outcome_is_failure(outcome) ? tally->turns[outcome] : 0;
    }
    json_open_object(json, NULL);
    json_put_str(json, "agent", manifest->id);
    json_put_str(json, "worker", load.has_worker ? STR("running") : STR("stopped"));
    json_put_int(json, "queued", (int64_t)load.jobs);
    json_put_int(json, "answered", (int64_t)answered);
    json_put_int(json, "failed", (int64_t)failed);
    json_put_int(json, "tokensToday", (int64_t)tally->tokens_today);
    if (manifest->daily_tokens)
        json_put_int(json, "budget", (int64_t)manifest->daily_tokens);
    json_put_str(json, "lastError", tally->last_error);
    json_close_object(json);
}

struct agent_rows {
    const struct api_call *call;
    struct buf *json;
};

static void put_known_agents(void *context)
{
    const struct agent_rows *rows = context;
    const struct artifact *artifact = rows->call->runtime->deployment->artifact;
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++)
        put_agent(rows->call, rows->json, agent);
}

static void put_agents(const struct api_call *call, struct buf *json)
{
    struct agent_rows *rows = ARENA_NEW(&call->http->arena, struct agent_rows);
    *rows = (struct agent_rows){call, json};
    ledger_refresh(overview_of(call)->ledger, put_known_agents, rows);
}

static void put_memories(const struct api_call *call, struct buf *json)
{
    memory_put_status(call->runtime, json);
}

static void put_account(struct buf *json, const struct account_report *report)
{
    json_open_object(json, NULL);
    json_put_str(json, "channel", report->channel);
    json_put_str(json, "account", report->id);
    if (report->in_cluster)
        json_put_str(json, "node", report->node);
    json_put_str(json, "health", report->health);
    json_put_str(json, "lastError", report->problem);
    json_close_object(json);
}

static void put_accounts(const struct api_call *call, struct buf *json)
{
    accounts_report(overview_of(call)->accounts, put_account, json);
}

static bool put_queues(const struct api_call *call, struct buf *json, struct error *error)
{
    return overview_of(call)->inbox->put_counts(overview_of(call)->inbox, json, error) &&
           outbox_put_counts(overview_of(call)->outbox, json, error);
}

static void put_nodes(const struct api_call *call, struct buf *json)
{
    node_put_list(overview_of(call)->node, json);
}

static void put_pins(const struct api_call *call, struct buf *json)
{
    pins_put_list(call->runtime, json);
}

void control_status(const struct api_call *call)
{
    static const struct control_list lists[] = {
        {"agents", .put_items = put_agents},     {"memory", .put_items = put_memories},
        {"accounts", .put_items = put_accounts}, {"queues", .read_items = put_queues},
        {"nodes", .put_items = put_nodes},       {"pins", .put_items = put_pins},
    };
    control_answer_lists(call, lists,
                         COUNT_OF(lists) - (call->runtime->cluster ? 0 : CLUSTER_LISTS));
}
