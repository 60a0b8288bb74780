/* The subcommand "status". */
#include "engine/channels/accounts.h"
#include "engine/channels/outbox.h"
#include "engine/cluster/node.h"
#include "engine/cluster/pins.h"
#include "engine/control/answer.h"
#include "engine/gateway/dispatcher.h"
#include "engine/gateway/inbox.h"
#include "engine/gateway/ledger.h"
#include "engine/memory/shared.h"
#include "stdlib/base/json_writer.h"

enum { CLUSTER_LISTS = 2 }; /* the last of them */

static void put_agent(struct gateway *gateway, struct buf *json, uint32_t agent)
{
    AUTO(arena_release) struct arena arena = {0};
    const struct manifest *manifest =
        artifact_manifest(gateway->deployment->artifact, agent, &arena);
    const struct tally *tally = ledger_tally(gateway->ledger, manifest->id);
    struct agent_load load = dispatcher_load(gateway->dispatcher, manifest->id);
    uint64_t answered = 0;
    uint64_t failed = 0;
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        *(outcome_is_reply(outcome) ? &answered : &failed) += tally->turns[outcome];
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

static void put_known_agents(struct gateway *gateway, void *json)
{
    for (uint32_t agent = 0; agent < artifact_agent_count(gateway->deployment->artifact); agent++)
        put_agent(gateway, json, agent);
}

static void put_agents(struct gateway *gateway, struct buf *json)
{
    ledger_refresh(gateway->ledger, put_known_agents, json);
}

static void put_memories(struct gateway *gateway, struct buf *json)
{
    memory_put_status(gateway, json);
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

static void put_accounts(struct gateway *gateway, struct buf *json)
{
    accounts_report(gateway->accounts, put_account, json);
}

static bool put_queues(struct gateway *gateway, struct buf *json, struct error *error)
{
    return gateway->inbox->put_counts(gateway->inbox, json, error) &&
           outbox_put_counts(gateway->outbox, json, error);
}

static void put_nodes(struct gateway *gateway, struct buf *json)
{
    node_put_list(gateway->node, json);
}

void control_status(const struct api_call *call)
{
    static const struct control_list lists[] = {
        {"agents", .put_items = put_agents},     {"memory", .put_items = put_memories},
        {"accounts", .put_items = put_accounts}, {"queues", .read_items = put_queues},
        {"nodes", .put_items = put_nodes},       {"pins", .put_items = pins_put_list},
    };
    control_answer_lists(call, lists,
                         COUNT_OF(lists) - (call->gateway->cluster ? 0 : CLUSTER_LISTS));
}
