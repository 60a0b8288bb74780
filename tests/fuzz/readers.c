#include "tests/fuzz/readers.h"

#include "stdlib/artifact/admission.h"
#include "stdlib/artifact/table.h"
#include "stdlib/artifact/zone.h"
#include "stdlib/base/json_writer.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_ROWS = 16, MOST_AGENTS = 4, NOW_SECONDS = 1800000000 };

static void admit(const struct artifact *artifact, const struct route_input *input, uint32_t agent)
{
    const struct sender senders[] = {
        {.id = input->peer.id, .mentioned = true},
        {.id = STR("42"), .paired = true, .bridged = true},
    };
    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        struct admission admission = admission_decide(artifact, input, &senders[i]);
        REQUIRE(admission.verdict == ADMISSION_ADMIT || *admission.reason);
        if (agent != NO_AGENT)
            admission_sender_withheld(artifact, agent, input, &senders[i]);
    }
}

static void deliver(const struct artifact *artifact, const struct route_input *input)
{
    struct error error;
    struct route route;
    if (!route_input_check(input, &error))
        return;
    route_find(artifact, input, &route);
    REQUIRE(route.agent == NO_AGENT || route.agent < artifact_agent_count(artifact));
    REQUIRE(route.row == NO_ROW || route.row < table_row_count(artifact));
    REQUIRE(*route.matched_by && route.session_key[route.session_key_len] == '\0');
    admit(artifact, input, route.agent);

    const struct settings *settings = artifact_settings(artifact);
    struct str key = {route.session_key, route.session_key_len};
    send_policy_allows(&settings->send_policy, input->channel, STR("group"), key);
    reset_cutoff_ms(&settings->resets, input->channel, CHAT_GROUP, (int64_t)NOW_SECONDS * 1000);
}

static void deliver_to_match(const struct artifact *artifact, const struct match *match)
{
    struct str place = match->places.count ? match->places.items[0] : STR("-100:topic:7");
    struct route_input input = {
        .channel = match->channel,
        .account = match->account,
        .peer = {PEER_DIRECT, place, place},
        .guild_id = match->guild,
        .team_id = match->team,
        .team_name = match->team_name,
        .roles = match->roles,
    };
    deliver(artifact, &input);
    input.peer.kind = PEER_GROUP;
    deliver(artifact, &input);
    input.parent = input.peer;
    input.peer = (struct peer){PEER_CHANNEL, STR("Thread"), STR("")};
    deliver(artifact, &input);
}

static void print(const struct record *record, const void *value)
{
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    record_put_json(&json, record, value);
    json_close_object(&json);
}

static void read_manifest(const struct artifact *artifact, uint32_t agent, struct arena *arena)
{
    const struct manifest *manifest = artifact_manifest(artifact, agent, arena);
    uint32_t found = artifact_find_agent(artifact, manifest->id);
    REQUIRE(manifest->models.count &&
            (found == NO_AGENT || found < artifact_agent_count(artifact)));
    print(&manifest_record, manifest);
    VEC_EACH (job, &manifest->cron) {
        struct str zone = zone_exists(job->timezone) ? job->timezone : STR("UTC");
        REQUIRE(schedule_next(&job->compiled, zone, NOW_SECONDS) > NOW_SECONDS);
    }
}

void readers_use(const struct artifact *artifact)
{
    static const char *const channels[] = {"telegram", "discord", "slack", "webchat"};
    AUTO(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        deliver_to_match(artifact, &(struct match){.channel = str_from(channels[i])});
    for (uint32_t i = 0; i < table_row_count(artifact) && i < MOST_ROWS; i++) {
        struct row row = table_row(artifact, i, &arena);
        deliver_to_match(artifact, &row.match);
    }
    for (uint32_t i = 0; i < artifact_agent_count(artifact) && i < MOST_AGENTS; i++)
        read_manifest(artifact, i, &arena);
    print(&settings_record, artifact_settings(artifact));
}
