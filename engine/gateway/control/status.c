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

/* What the agents have done here is worth showing even if the store fails. */
static void put_agents(void *context, UNUSED const struct error *error)
{
    struct control_items *items = context;
    const struct artifact *artifact = items->call->runtime->deployment->artifact;
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++)
        put_agent(items->call, &items->json, agent);
    control_collected(items, NULL);
}

static void collect_agents(struct control_items *items)
{
    ledger_refresh(overview_of(items->call)->ledger);
    runtime_sync(items->call->runtime, put_agents, items);
}

static void collect_memories(struct control_items *items)
{
    memory_put_status(items->call->runtime, &items->json);
    control_collected_at_sync(items, NULL);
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

static void collect_accounts(struct control_items *items)
{
    accounts_report(overview_of(items->call)->accounts, put_account, &items->json);
    control_collected_at_sync(items, NULL);
}

static void collect_queues(struct control_items *items)
{
    const struct overview *overview = overview_of(items->call);
    struct error error;
    bool asked = overview->inbox->put_counts(overview->inbox, &items->json, &error) &&
                 outbox_put_counts(overview->outbox, &items->json, &error);
    control_collected_at_sync(items, asked ? NULL : &error);
}

static void collect_nodes(struct control_items *items)
{
    node_put_list(overview_of(items->call)->node, &items->json);
    control_collected_at_sync(items, NULL);
}

static void collect_pins(struct control_items *items)
{
    pins_put_list(items->call->runtime, &items->json);
    control_collected_at_sync(items, NULL);
}

void control_status(const struct api_call *call)
{
    static const struct control_list lists[] = {
        {"agents", collect_agents}, {"memory", collect_memories}, {"accounts", collect_accounts},
        {"queues", collect_queues}, {"nodes", collect_nodes},     {"pins", collect_pins},
    };
    control_answer_lists(call, lists,
                         COUNT_OF(lists) - (call->runtime->cluster ? 0 : CLUSTER_LISTS));
}
