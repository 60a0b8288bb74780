#include "engine/cli/admin/admin.h"

#include "engine/cli/control/client.h"
#include "engine/gateway/runtime/node.h"
#include "engine/gateway/runtime/state_dir.h"
#include "engine/gateway/runtime/survey.h"
#include "stdlib/artifact/router.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HOLD_POLL_US = 20000, CLUSTER_PATIENCE_MS = 20000 };

static void admin_release(struct admin *admin)
{
    cluster_close(admin->cluster);
    tables_close(admin->tables);
    deployment_free(&admin->deployment);
    event_base_free(admin->loop);
    buf_release(&admin->report);
    arena_release(&admin->arena);
}

static bool load(struct admin *admin)
{
    const char *artifact = admin->options->artifact;
    if (!state_dir_find_roots(admin->options, &admin->arena, &admin->roots, &admin->error) ||
        !(admin->deployment = deployment_load(artifact, &admin->roots, environ, &admin->error)))
        return false;
    admin->deployment->survey =
        survey_make(admin->deployment, &admin->roots, artifact, &admin->arena);
    admin->root = survey_locate(admin->deployment->survey, &admin->arena, admin->roots.state);
    struct stat status;
    if (stat(admin->root.ptr, &status) != 0)
        return error_errno(&admin->error, "no state folder at %s (see --state-dir)",
                           admin->root.ptr);
    /* The engine could not use the files that another user made there. */
    return status.st_uid == geteuid() ||
           error_set(&admin->error, "run this as the user who owns %s", admin->root.ptr);
}

static bool visit_cluster(struct admin *admin)
{
    struct cluster_setup setup = {admin->loop, .node = STR(""), .lease_ms = CLUSTER_PATIENCE_MS};
    if (!node_is_clustered(admin->deployment))
        return true;
    if (node_find_cluster(admin->deployment, &setup, &admin->error) &&
        node_name(admin->options, admin->root, &admin->arena, &admin->node, &admin->error))
        admin->cluster = cluster_visit(&setup, &admin->error);
    return admin->cluster;
}

const redisReply *admin_call(struct admin *admin, const char *operation, const struct strs *args)
{
    return cluster_await(admin->cluster, operation, args, &admin->arena, &admin->error);
}

struct tables *admin_cluster_tables(struct admin *admin)
{
    if (!admin->tables && admin_call(admin, "upgrade", NULL))
        admin->tables = tables_in_cluster(admin->cluster, &admin->deployment->settings->limits);
    return admin->tables;
}

int admin_run(const struct options *options, bool (*work)(struct admin *admin))
{
    umask(077);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    AUTO(admin_release) struct admin admin = {.options = options, .loop = loop_new()};
    if (!load(&admin) || !visit_cluster(&admin) || !work(&admin))
        return command_fail(&admin.error);
    return admin.report.len
               ? command_print(options, arena_printf(&admin.arena, "{%s}", admin.report.data))
               : EXIT_SUCCESS;
}

bool admin_say(struct admin *admin, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    json_put_str(&admin->report, "message", arena_vprintf(&admin->arena, format, args));
    va_end(args);
    return true;
}

void admin_list(struct admin *admin, const char *key, const char *opening, const struct strs *names)
{
    if (names->count)
        json_put_str(&admin->report, key,
                     arena_printf(&admin->arena, "%s: %s.", opening,
                                  strs_join(&admin->arena, names, STR(", ")).ptr));
}

bool admin_note_if_distant(struct admin *admin, struct str agent, struct strs *list)
{
    const struct artifact *artifact = admin->deployment->artifact;
    const struct affinity *affinity =
        &artifact_manifest(artifact, artifact_find_agent(artifact, agent), &admin->arena)->affinity;
    if (!affinity->pinned)
        return true;
    const redisReply *pinned = admin_call(admin, "pinned_node", WORDS(agent));
    struct str node = pinned ? str_or(affinity->node, redis_text(pinned)) : STR("");
    if (node.len && !str_eq(node, admin->node))
        strs_push(&admin->arena, list,
                  arena_printf(&admin->arena, "%s (on %s)", agent.ptr, node.ptr));
    return pinned;
}

struct placement admin_wanted(struct admin *admin, uint32_t agent)
{
    return survey_placement(admin->deployment->survey,
                            artifact_manifest(admin->deployment->artifact, agent, &admin->arena),
                            &admin->arena);
}

bool admin_named(struct admin *admin, struct placement *wanted)
{
    uint32_t agent = artifact_find_agent(admin->deployment->artifact,
                                         route_agent_id(&admin->arena, admin_operand(admin, 0)));
    if (agent == NO_AGENT)
        return error_set(&admin->error, "%s has no agent '%s'", admin->options->artifact,
                         admin_operand(admin, 0).ptr);
    *wanted = admin_wanted(admin, agent);
    struct strs distant = {0};
    if (wanted->kind != STORE_REDIS && !admin_note_if_distant(admin, wanted->agent, &distant))
        return false;
    return !distant.count ||
           error_set(&admin->error, "the agent %s keeps its sessions on that node; run this there",
                     distant.items[0].ptr);
}

/* Fails with ECONNREFUSED if no engine runs. */
static bool ask_to_release(struct admin *admin, struct str agent, bool *released)
{
    AUTO(buf_release) struct buf body = {0};
    json_open_array(&body, NULL);
    json_put_str(&body, NULL, agent);
    json_close_array(&body);
    struct control_call call = {.path = "/control/sessions/release", .body = buf_str(&body)};
    AUTO(json_release)
    struct json_object *answer = control_call(admin->options, &call, &admin->error)
                                     ? json_parse_object(buf_str(&call.answer), &admin->error)
                                     : NULL;
    buf_release(&call.answer);
    *released = json_get_bool(answer, "released");
    return answer;
}

int admin_hold(struct admin *admin, const struct placement *placement)
{
    AUTO(fd_close) int lock = placement_lock(placement, &admin->error);
    for (bool released = false; lock >= 0 && !released;) {
        if (!ask_to_release(admin, placement->agent, &released))
            return admin->error.system == ECONNREFUSED ? fd_take(&lock) : -1;
        if (!released)
            usleep(HOLD_POLL_US);
    }
    return fd_take(&lock);
}

bool admin_engine_runs(struct admin *admin)
{
    bool released = false;
    return ask_to_release(admin, STR(""), &released) || admin->error.system != ECONNREFUSED;
}
