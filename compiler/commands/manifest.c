/* occ manifest FILE */
#include "compiler/commands/pipeline.h"
#include "compiler/output/output.h"
#include "stdlib/base/json_writer.h"

enum { AGENT };
enum { WITHIN_AGENT = 3 }; /* levels of nesting */

static const struct command_option options[] = {
    [AGENT] = {"agent", "ID", "show this agent alone, without the gateway's settings", 0},
    {0},
};

static void put_agent(struct buf *out, const struct artifact *artifact, uint32_t agent)
{
    AUTO(arena_release) struct arena arena = {0};
    json_put_key(out, artifact_agent_id(artifact, agent));
    json_open_object(out, NULL);
    record_put_json(out, &manifest_record, artifact_manifest(artifact, agent, &arena));
    json_close_object(out);
}

static enum exit_status run(const struct invocation *invocation)
{
    AUTO(unit_release) struct unit unit = {0};
    enum exit_status status = unit_open(&unit, invocation);
    if (status != EXIT_FINE)
        return status;

    const char *wanted = command_value(invocation, AGENT);
    uint32_t first = 0;
    uint32_t count = artifact_agent_count(unit.artifact);
    if (wanted) {
        first = artifact_find_agent(unit.artifact,
                                    route_agent_id(&unit.config.arena, str_from(wanted)));
        if (first == NO_AGENT)
            return command_fail("there is no agent '%s'", wanted);
        count = 1;
    }

    AUTO(buf_release) struct buf json = {0};
    AUTO(buf_release) struct buf out = {0};
    json_open_object(&json, NULL);
    json_open_object(&json, "agents");
    size_t depth = 0;
    for (uint32_t i = 0; i < count; i++) {
        put_agent(&json, unit.artifact, first + i);
        /* The brace that closes the agent stays, so that a comma follows it. */
        json_indent_at(&out, str_first(buf_str(&json), json.len - 1), depth);
        buf_drop(&json, json.len - 1);
        depth = WITHIN_AGENT;
        output_spill(&out);
    }
    json_close_object(&json);
    if (!wanted) {
        json_open_object(&json, "gateway");
        record_put_json(&json, &settings_record, artifact_settings(unit.artifact));
        json_close_object(&json);
    }
    json_close_object(&json);
    json_indent_at(&out, buf_str(&json), depth);
    buf_add_char(&out, '\n');
    command_print(buf_str(&out));
    return EXIT_FINE;
}

const struct command command_manifest = {
    .name = "manifest",
    .usage = "manifest FILE",
    .summary = "Print all that each agent has, as JSON",
    .options = options,
    .takes_target = true,
    .least_files = 1,
    .most_files = 1,
    .run = run,
};
