/* Brings a stopped single node's state into a cluster. Each step passes over what the cluster has
 * already, and the gateway's database is set aside last: until then the node cannot start, and the
 * command can be run again. */
#include "engine/cli/admin/files.h"
#include "engine/cli/admin/move.h"
#include "engine/cli/admin/tables.h"
#include "engine/gateway/cron/state.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/intake/redis_inbox.h"
#include "engine/gateway/runtime/state_dir.h"
#include "engine/gateway/runtime/survey.h"
#include "engine/gateway/runtime/token.h"
#include "engine/gateway/services/memory/cluster_notes.h"
#include "engine/os/paths.h"
#include "engine/state/cluster/copy.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"

#define KEPT_AS ".before-cluster"

struct takeover {
    struct admin *admin;
    bool was_single; /* it has the database of one */
    size_t sessions;
    size_t notes;
    struct strs clashes; /* sessions of which the cluster has another history */
    struct strs pinned;  /* agents, here */
    struct strs distant; /* agents whose config names another node */
};

static bool set_aside(struct admin *admin, struct str path)
{
    struct str kept = arena_printf(&admin->arena, "%s" KEPT_AS, path.ptr);
    for (unsigned n = 2; files_exist(kept); n++)
        kept = arena_printf(&admin->arena, "%s" KEPT_AS ".%u", path.ptr, n);
    return files_move_tree(path, kept, &admin->error);
}

/* One that an earlier run copied starts as the original does. */
static bool note_if_clash(struct takeover *takeover, struct archive *from, struct archive *to,
                          struct str session)
{
    AUTO(arena_release) struct arena arena = {0};
    struct messages ours = {0};
    struct messages theirs = {0};
    if (!archive_read(from, session, ARCHIVE_WORDS, &arena, &ours) ||
        !archive_read(to, session, ARCHIVE_WORDS, &arena, &theirs))
        return false;
    if (ours.count && (theirs.count < ours.count ||
                       !str_eq(theirs.items[ours.count - 1].turn, ours.items[ours.count - 1].turn)))
        strs_push(&takeover->admin->arena, &takeover->clashes, session);
    return true;
}

static bool copy_sessions(struct takeover *takeover, const struct placement *old,
                          const struct placement *wanted)
{
    AUTO(archive_close) struct archive from = {0};
    AUTO(archive_close) struct archive to = {0};
    bool ok = move_open_old(takeover->admin, old, &from) &&
              archive_open(&to, takeover->admin, wanted, ARCHIVE_CREATE) &&
              archive_copy(&from, &to);
    VEC_EACH (entry, &from.sessions) {
        if (ok && archive_find(&to, entry->session))
            ok = note_if_clash(takeover, &from, &to, entry->session);
        else
            takeover->sessions++;
    }
    return ok;
}

static bool bring_history(struct takeover *takeover, const struct placement *wanted)
{
    struct admin *admin = takeover->admin;
    struct placement old;
    bool stranded = false;
    if (!placement_find(wanted, &admin->arena, &old, &stranded, &admin->error))
        return false;
    bool copies = !placement_same_store(&old, wanted);
    return (!copies || copy_sessions(takeover, &old, wanted)) &&
           move_folders(admin, &old, wanted) &&
           (!takeover->was_single ||
            move_folder(admin, wanted->folder, wanted->files, STR(SCRATCH_FOLDER))) &&
           cluster_notes_import(admin->cluster, wanted->agent,
                                path_join(&admin->arena, wanted->folder, STR(MEMORY_FOLDER)),
                                &takeover->notes, &admin->error) &&
           (!copies || old.kind == STORE_REDIS ||
            set_aside(admin, placement_describe(&old, &admin->arena))) &&
           placement_note(wanted, &admin->error);
}

static bool pin_here(struct takeover *takeover, const struct manifest *manifest)
{
    struct admin *admin = takeover->admin;
    struct str node = str_or(manifest->affinity.node, admin->node);
    strs_push(&admin->arena, str_eq(node, admin->node) ? &takeover->pinned : &takeover->distant,
              manifest->id);
    return admin_call(admin, "pin_imported", WORDS(manifest->id, node));
}

static bool bring_agent(struct takeover *takeover, uint32_t agent)
{
    struct admin *admin = takeover->admin;
    const struct manifest *manifest =
        artifact_manifest(admin->deployment->artifact, agent, &admin->arena);
    struct placement wanted = admin_wanted(admin, agent);
    AUTO(fd_close) int lock = placement_lock(&wanted, &admin->error);
    return (lock >= 0 && bring_history(takeover, &wanted) &&
            (!takeover->was_single || !manifest->affinity.pinned ||
             pin_here(takeover, manifest))) ||
           error_wrap(&admin->error, "agent %s", wanted.agent.ptr);
}

/* The cluster keeps its own, if it has one. */
static bool bring_token(struct admin *admin)
{
    struct api_token own;
    if (!token_read(admin->root, &admin->arena, &own.token, &admin->error))
        return false;
    if (own.token.len)
        table_put_if(admin->tables, TABLE_API_TOKEN, &own, NULL, NULL);
    return true;
}

static bool bring_common(struct takeover *takeover)
{
    struct admin *admin = takeover->admin;
    struct str files = str_or(admin->deployment->survey->shared_files, admin->root);
    return cluster_notes_import(admin->cluster, STR(""),
                                path_join(&admin->arena, admin->root, STR(SHARED_MEMORY_FOLDER)),
                                &takeover->notes, &admin->error) &&
           (!takeover->was_single ||
            (move_folder(admin, admin->root, files, STR(SANDBOXES_FOLDER)) &&
             move_folder(admin, admin->root, files, STR(SCRATCH_FOLDER)) && bring_token(admin)));
}

/* Of the replies that were sent, only those of jobs' latest runs are ever asked about. */
static bool copy_job_deliveries(struct admin *admin, struct database *database)
{
    int64_t kept_ms = limits_kept_ms(&admin->deployment->settings->limits);
    struct str sql = arena_printf(
        &admin->arena,
        "SELECT key, %lld FROM outbox WHERE key IN (SELECT json ->> 'turn' FROM table_cron_latest)"
        " GROUP BY key HAVING min(state = 'sent')",
        (long long)kept_ms);
    size_t copied;
    return cluster_copy_rows(admin->cluster, "outbox_remember", database, sql.ptr, &copied,
                             &admin->error);
}

/* The inbox comes last, since nodes that are running start on it at once. */
static bool copy_database(struct admin *admin)
{
    AUTO(local_state_close) struct local_state local = {0};
    size_t rows[TABLE_COUNT] = {0};
    size_t replies = 0;
    size_t messages = 0;
    if (!local_state_open(&local, admin) ||
        !tables_copy(admin, local.tables, admin->tables, rows) ||
        !admin_call(admin, "send", WORDS(STR(""), STR(CRON_ROLE))))
        return false;
    if (!outbox_copy(admin->cluster, local.database, &replies, &admin->error) ||
        !copy_job_deliveries(admin, local.database))
        return error_wrap(&admin->error, "outbox");
    if (!redis_inbox_copy(admin->cluster, local.database, admin->deployment->artifact, &messages,
                          &admin->error))
        return error_wrap(&admin->error, "inbox");
    tables_report(admin, rows, false);
    json_put_int(&admin->report, "outbox", (int64_t)replies);
    json_put_int(&admin->report, "inbox", (int64_t)messages);
    return true;
}

static bool bring_database(struct admin *admin)
{
    return copy_database(admin) &&
           set_aside(admin, path_join(&admin->arena, admin->root, STR(GATEWAY_DATABASE))) &&
           files_sync(admin->root, &admin->error);
}

static void report(const struct takeover *takeover)
{
    struct admin *admin = takeover->admin;
    admin_say(admin, "This node is \"%s\"; keep that name. Its old files end in " KEPT_AS ".",
              admin->node.ptr);
    admin_list(admin, "pinned", "Pinned to this node", &takeover->pinned);
    admin_list(admin, "distant", "For another node, so copy their files there", &takeover->distant);
    admin_list(admin, "clashes", "Left in the old store, as the cluster has another history",
               &takeover->clashes);
}

static bool import_node(struct admin *admin)
{
    if (!admin->cluster)
        return error_set(&admin->error, "%s has no cluster; set cluster.redis and compile it again",
                         admin->options->artifact);
    AUTO(fd_close) int lock = state_dir_lock(admin->root, &admin->error);
    if (lock < 0)
        return error_wrap(&admin->error, "stop the engine first");
    if (!admin_cluster_tables(admin))
        return false;
    struct takeover takeover = {admin, .was_single = state_dir_has_database(admin->root)};
    for (uint32_t agent = 0; agent < artifact_agent_count(admin->deployment->artifact); agent++) {
        if (!bring_agent(&takeover, agent))
            return false;
    }
    if (!bring_common(&takeover))
        return false;
    json_open_array(&admin->report, "imported");
    json_open_object(&admin->report, NULL);
    json_put_int(&admin->report, "sessions", (int64_t)takeover.sessions);
    json_put_int(&admin->report, "notes", (int64_t)takeover.notes);
    if (takeover.was_single && !bring_database(admin))
        return false;
    json_close_object(&admin->report);
    json_close_array(&admin->report);
    report(&takeover);
    return true;
}

int command_cluster_import(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, import_node);
}
