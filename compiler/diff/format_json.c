/* One JSON object for programs: {"routes": [...], "agents": [...]}. */
#include "compiler/diff/diff.h"
#include "compiler/diff/message.h"
#include "compiler/output/output.h"
#include "stdlib/base/json_writer.h"

static void put_destination(struct buf *out, const char *key, const struct routing *to)
{
    json_open_object(out, key);
    if (to->agent.len) {
        json_put_str(out, "agentId", to->agent);
        json_put_str(out, "sessionKey", to->session);
        json_put_bool(out, "trusted", to->trusted);
    } else {
        json_put_str(out, "error", STR("no-owner"));
    }
    if (to->binding.len) {
        json_put_str(out, "binding", to->binding);
        json_put_int(out, "line", to->line);
    }
    json_close_object(out);
}

static void put_grants(struct buf *out, const char *key, const struct agent_change *agent,
                       bool gained)
{
    json_open_array(out, key);
    VEC_EACH (grant, &agent->grants) {
        if (grant->gained != gained)
            continue;
        json_open_object(out, NULL);
        json_put_str(out, "kind", str_from(grant->kind));
        json_put_str(out, "what", grant->what);
        json_close_object(out);
    }
    json_close_array(out);
}

void diff_write_json(struct buf *out, const struct diff *diff)
{
    json_open_object(out, NULL);
    json_open_array(out, "routes");
    VEC_EACH (each, &diff->routes) {
        const struct route_change *change = *each;
        json_open_object(out, NULL);
        message_put_json(out, "conversations", &change->facts);
        message_put_json(out, "example", &change->example);
        put_destination(out, "old", &change->sides[BEFORE]);
        put_destination(out, "new", &change->sides[AFTER]);
        if (change->has_more)
            json_put_bool(out, "more", true);
        json_close_object(out);
        output_spill(out);
    }
    json_close_array(out);
    json_open_array(out, "agents");
    VEC_EACH (each, &diff->agents) {
        const struct agent_change *agent = *each;
        json_open_object(out, NULL);
        json_put_str(out, "id", agent->id);
        json_put_str(out, "status", str_from(agent_change_status(agent)));
        put_grants(out, "gains", agent, true);
        put_grants(out, "loses", agent, false);
        json_close_object(out);
        output_spill(out);
    }
    json_close_array(out);
    if (diff->incomplete)
        json_put_bool(out, "incomplete", true);
    json_close_object(out);
    buf_add_char(out, '\n');
}
