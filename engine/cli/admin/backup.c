/* Copies the engine's state into a new folder, which is itself a state folder. */
#include "engine/cli/admin/archive.h"
#include "engine/cli/admin/files.h"
#include "engine/gateway/runtime/state_dir.h"
#include "engine/gateway/services/memory/cluster_notes.h"
#include "engine/os/paths.h"
#include "engine/sandbox/guest_folder.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"

#include <limits.h>
#include <stdlib.h>

struct backup_part {
    struct str name;
    bool (*copy)(struct str from, struct str to, struct error *error);
};

/* The gateway's database comes first. The sessions are then no older than its inbox, so a message
 * that it has as answered is in them, and one that it has as waiting finds its reply if it had one.
 */
static const struct backup_part engine_parts[] = {
    {STR_INIT(GATEWAY_DATABASE), files_copy_database},
    {STR_INIT("token"), files_copy_tree},
    {STR_INIT(SHARED_MEMORY_FOLDER "/" MEMORY_DATABASE), files_copy_database},
    {STR_INIT("workspaces"), files_copy_tree},
    {.copy = NULL},
};

static const struct backup_part agent_parts[] = {
    {STR_INIT(MEMORY_FOLDER "/" MEMORY_DATABASE), files_copy_database},
    {.copy = NULL},
};

static const struct backup_part file_parts[] = {
    {STR_INIT(GUESTS_FOLDER), files_copy_tree},
    {.copy = NULL},
};

static bool copy_parts(struct admin *admin, const struct backup_part *part, struct str from,
                       struct str to)
{
    while (part->copy && part->copy(path_join(&admin->arena, from, part->name),
                                    path_join(&admin->arena, to, part->name), &admin->error))
        part++;
    return !part->copy;
}

/* Sessions from Redis become files. */
static bool copy_sessions(struct admin *admin, const struct placement *source,
                          struct placement *copy)
{
    if (source->kind == STORE_SQLITE)
        return files_copy_database(placement_describe(source, &admin->arena),
                                   placement_describe(copy, &admin->arena), &admin->error);
    copy->kind = STORE_FILE;
    AUTO(archive_close) struct archive from = {0};
    AUTO(archive_close) struct archive to = {0};
    return archive_open(&from, admin, source, ARCHIVE_EXISTING) &&
           (!from.sessions.count ||
            (archive_open(&to, admin, copy, ARCHIVE_CREATE) && archive_copy(&from, &to) &&
             placement_note(copy, &admin->error)));
}

/* A node's own memory databases hold only copies, which may be out of date. */
static bool copy_notes(struct admin *admin, struct str memory, struct str to, struct str name)
{
    return !admin->cluster ||
           cluster_notes_export(admin->cluster, memory, path_join(&admin->arena, to, name),
                                &admin->error);
}

static bool copy_agent(struct admin *admin, uint32_t agent, struct str root)
{
    struct placement wanted = admin_wanted(admin, agent);
    struct placement copy = placement_default(root, wanted.agent, &admin->arena);
    struct placement source;
    bool stranded = false;
    return (placement_find(&wanted, &admin->arena, &source, &stranded, &admin->error) &&
            copy_sessions(admin, &source, &copy) &&
            copy_parts(admin, agent_parts, source.folder, copy.folder) &&
            copy_notes(admin, wanted.agent, copy.folder, STR(MEMORY_FOLDER)) &&
            copy_parts(admin, file_parts, source.files, copy.files)) ||
           error_wrap(&admin->error, "agent %s", wanted.agent.ptr);
}

/* Those that the config puts elsewhere in the state folder than in "workspaces". */
static bool copy_named_workspaces(struct admin *admin, struct str folder)
{
    const struct artifact *artifact = admin->deployment->artifact;
    struct strs inside = {0};
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++) {
        AUTO(arena_release) struct arena scratch = {0};
        struct str named = artifact_manifest(artifact, agent, &scratch)->workspace;
        char real[PATH_MAX];
        if (realpath(roots_resolve(&admin->roots, &scratch, named).ptr, real) &&
            path_inside(str_from(real), admin->root))
            strs_push(&admin->arena, &inside, arena_copy(&admin->arena, str_from(real)));
    }
    paths_sort(&inside); /* so that one inside another comes with the outer one */
    VEC_EACH (from, &inside) {
        struct str to = path_join(&admin->arena, folder, path_below(*from, admin->root));
        if (!files_exist(to) && !files_copy_tree(*from, to, &admin->error))
            return false;
    }
    return true;
}

static bool fill(struct admin *admin, struct str folder)
{
    bool ok = copy_parts(admin, engine_parts, admin->root, folder) &&
              copy_notes(admin, STR(""), folder, STR(SHARED_MEMORY_FOLDER));
    for (uint32_t agent = 0; ok && agent < artifact_agent_count(admin->deployment->artifact);
         agent++)
        ok = copy_agent(admin, agent, folder);
    return ok && copy_named_workspaces(admin, folder) && files_sync(folder, &admin->error);
}

static bool report_cluster(struct admin *admin)
{
    struct strs distant = {0};
    if (!admin->cluster)
        return true;
    for (uint32_t agent = 0; agent < artifact_agent_count(admin->deployment->artifact); agent++) {
        if (!admin_note_if_distant(admin, admin_wanted(admin, agent).agent, &distant))
            return false;
    }
    json_put_str(
        &admin->report, "cluster",
        STR("Of what Redis holds, it has the sessions and the notes. For pairings, pins and "
            "waiting messages, back up Redis too."));
    admin_list(admin, "distant", "Run this on their nodes too, for the files of these agents",
               &distant);
    return true;
}

static bool back_up(struct admin *admin)
{
    struct str given = admin_operand(admin, 0);
    while (given.len > 1 && str_ends_with(given, STR("/")))
        given.len--;
    given = arena_copy(&admin->arena, given);
    if (files_exist(given))
        return error_set(&admin->error, "%s exists; a backup needs a new folder", given.ptr);
    AUTO(buf_release) struct buf pattern = {0};
    buf_printf(&pattern, "%s.partial-XXXXXX", given.ptr);
    char real[PATH_MAX];
    if (!mkdtemp(pattern.data) || !realpath(pattern.data, real))
        return error_errno(&admin->error, "cannot make a folder beside %s", given.ptr);
    struct str partial = str_from(real);
    bool outside = !path_within(partial, admin->root) ||
                   error_set(&admin->error, "a backup cannot lie inside the state folder");
    if (!outside || !fill(admin, partial) || !files_move_tree(partial, given, &admin->error)) {
        struct error second;
        UNUSED bool removed = files_remove_tree(partial, &second);
        return false;
    }
    admin_say(admin, "backed up to %s; to restore it, use it as the state folder", given.ptr);
    json_put_str(&admin->report, "leftOut",
                 STR("Left out: the config, the artifact and its secrets; workspaces outside the "
                     "state folder; sandboxes' scratch and shared folders; agents that the "
                     "artifact no longer has."));
    return report_cluster(admin) && files_sync(given, &admin->error);
}

int command_backup(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, back_up);
}
