/* The gateway's half of sessions_list and sessions_history: what a turn may see of the sessions. */
#include "engine/gateway/services/team/handoff.h"
#include "engine/gateway/services/team/lineage.h"
#include "engine/os/clock.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

enum { AGENTS_NAMED = 100, MESSAGE_CHARS = 4000, HISTORY_BYTES = 48 * KIB };

/* The session is one of the agent that the handoff goes to. */
static bool may_read(const struct handoff *handoff, struct str session)
{
    const struct turn_request *asker = &handoff->asker;
    if (str_eq(session, asker->session))
        return true;
    if (!asker->trusted || handoff->visibility == VISIBILITY_SELF)
        return false;
    if (lineage_serves(session, asker))
        return handoff->is_paired || handoff->visibility != VISIBILITY_AGENT;
    return !asker->to_room && handoff->is_paired &&
           (handoff->visibility != VISIBILITY_TREE ||
            lineage_is_main(asker->session, handoff->job.agent));
}

/* A reader waits for no turn, least of all for the one that is asking. */
static void start_reading(struct handoff *handoff, enum job_kind kind, handoff_report *report)
{
    handoff->job.kind = kind;
    handoff->job.lane = job_new_turn_key(&handoff->arena);
    handoff_run(handoff, UINT32_MAX, report);
}

static void report_history(struct buf *out, const struct handoff *handoff,
                           const struct job_result *result)
{
    const struct utterances *lines = &result->history;
    size_t first = lines->count;
    size_t bytes = 0;
    while (first > 0 && lines->count - first < handoff->limit && bytes < HISTORY_BYTES)
        bytes += utf8_first_chars(lines->items[--first].text, MESSAGE_CHARS).len;
    json_put_bool(out, "truncated", first > 0);
    json_open_array(out, "messages");
    for (size_t i = first; i < lines->count; i++) {
        const struct utterance *line = &lines->items[i];
        struct str shown = utf8_first_chars(line->text, MESSAGE_CHARS);
        json_open_object(out, NULL);
        json_put_str(out, "role", line->from_agent ? STR("assistant") : STR("user"));
        json_put_str(out, "text", shown);
        if (shown.len < line->text.len)
            json_put_bool(out, "truncated", true);
        json_close_object(out);
    }
    json_close_array(out);
}

static void serve_history(struct service_call *call, const struct job *job, const void *request)
{
    const struct session_order *order = request;
    struct handoff *handoff = handoff_new(call, job, order);
    if (!handoff)
        return;
    struct str session = str_or(order->session, job->request.session);
    handoff->job.request.session =
        lineage_agent(session).len
            ? arena_copy(&handoff->arena, session)
            : arena_printf(&handoff->arena, "agent:%s:%s", handoff->job.agent.ptr, session.ptr);
    if (may_read(handoff, handoff->job.request.session))
        start_reading(handoff, JOB_HISTORY, report_history);
    else
        handoff_refuse(handoff, handoff->is_paired ? "that session is not open to this conversation"
                                                   : HANDOFF_NO_SUCH_AGENT);
}

static void put_session(struct buf *out, const struct session_row *row)
{
    json_open_object(out, NULL);
    json_put_str(out, "key", row->key);
    json_put_str(out, "updatedAt", CLOCK_TEXT(row->updated_ms));
    json_close_object(out);
}

static void put_agents(struct buf *out, const char *key, struct strs ids)
{
    ids.count = (uint32_t)size_min(ids.count, AGENTS_NAMED);
    json_put_strs(out, key, &ids);
}

/* Nothing else tells a model whom it can ask. */
static void put_colleagues(struct buf *out, const struct handoff *handoff)
{
    const struct deployment *deployment = handoff->call->runtime->deployment;
    uint32_t own = artifact_find_agent(deployment->artifact, lineage_agent(handoff->asker.session));
    if (own == NO_AGENT)
        return;
    AUTO(arena_release) struct arena arena = {0};
    const struct manifest *manifest = artifact_manifest(deployment->artifact, own, &arena);
    const struct team *team = &deployment->settings->team;
    put_agents(out, "pairedAgents", team_is_open_to(manifest) ? team->paired : (struct strs){0});
    put_agents(out, "spawnableAgents", *team_spawn_list(team, manifest));
}

static void report_list(struct buf *out, const struct handoff *handoff,
                        const struct job_result *result)
{
    uint32_t shown = 0;
    json_open_array(out, "sessions");
    VEC_EACH (row, &result->sessions) {
        if (may_read(handoff, row->key) && shown++ < handoff->limit)
            put_session(out, row);
    }
    json_close_array(out);
    json_put_bool(out, "hasMore", shown > handoff->limit);
    put_colleagues(out, handoff);
}

static void serve_list(struct service_call *call, const struct job *job, const void *request)
{
    struct handoff *handoff = handoff_new(call, job, request);
    if (!handoff)
        return;
    if (handoff->is_paired || str_eq(handoff->job.agent, job->agent))
        start_reading(handoff, JOB_LISTING, report_list);
    else
        handoff_refuse(handoff, HANDOFF_NO_SUCH_AGENT);
}

const struct service sessions_history_service = {"sessions_history", &session_order_record,
                                                 serve_history};
const struct service sessions_list_service = {"sessions_list", &session_order_record, serve_list};
