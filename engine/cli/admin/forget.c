/* Erases what the engine keeps of one person. It can be run again after a failure. */
#include "engine/cli/admin/archive.h"
#include "engine/cli/admin/erasure.h"
#include "engine/cli/admin/files.h"
#include "engine/gateway/services/memory/cluster_notes.h"
#include "engine/os/paths.h"
#include "engine/sandbox/guest_folder.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"

#include <unistd.h>

enum { SETTLE_TRIES = 20, SETTLE_PAUSE_US = 100000 };

static const char *const kind_names[] = {"sessions", "notes", "folders", "inbox", "outbox"};

static void erasure_release(struct erasure *erasure)
{
    map_release(&erasure->marks);
}

static bool go_through_entries(struct erasure *erasure, bool erases)
{
    erasure->waiting = false;
    return erasure_in_database(erasure, erases) && erasure_in_cluster(erasure, erases);
}

/* The engine records that a message was answered a moment after the reply has left. */
static bool find_settled_entries(struct erasure *erasure)
{
    for (int tries = 1; !go_through_entries(erasure, false); tries++) {
        if (!erasure->waiting || tries == SETTLE_TRIES)
            return false;
        usleep(SETTLE_PAUSE_US);
    }
    return true;
}

static bool erase_folder(struct erasure *erasure, struct str files, struct str session)
{
    struct arena *arena = &erasure->admin->arena;
    struct str folder = guest_folder_path(files, session, arena);
    erasure->counts[ERASED_FOLDERS] += files_exist(folder);
    return files_remove_tree(folder, &erasure->admin->error);
}

/* In a cluster the folder has only copies, unless it was never imported. */
static bool erase_notes(struct erasure *erasure, struct str agent, struct str folder)
{
    struct admin *admin = erasure->admin;
    size_t *count = &erasure->counts[ERASED_NOTES];
    size_t copies = 0;
    if (admin->cluster && !cluster_notes_forget(admin->cluster, agent, erasure_claim_session,
                                                erasure, count, &admin->error))
        return false;
    return memory_forget(folder, erasure_claim_session, erasure, admin->cluster ? &copies : count,
                         &admin->error);
}

/* The sessions go last, since they are how the rest is found. */
static bool erase_in_agent(struct erasure *erasure, uint32_t agent)
{
    struct admin *admin = erasure->admin;
    struct placement wanted = admin_wanted(admin, agent);
    AUTO(fd_close) int hold = admin_hold(admin, &wanted);
    AUTO(archive_close) struct archive archive = {0};
    if (hold < 0 || !placement_check(&wanted, &admin->error) ||
        !admin_note_if_distant(admin, wanted.agent, &erasure->distant) ||
        !archive_open(&archive, admin, &wanted, ARCHIVE_EXISTING))
        return false;
    person_add_usual_sessions(&erasure->person, wanted.agent, &admin->arena, &erasure->sessions);
    VEC_EACH (entry, &archive.sessions)
        erasure_claim_session(erasure, entry->session);
    struct str prefix = arena_printf(&admin->arena, "agent:%s:", wanted.agent.ptr);
    bool ok = erase_notes(erasure, wanted.agent,
                          path_join(&admin->arena, wanted.folder, STR(MEMORY_FOLDER)));
    VEC_EACH (session, &erasure->sessions)
        ok = ok &&
             (!str_starts_with(*session, prefix) || erase_folder(erasure, wanted.files, *session));
    VEC_EACH (entry, &archive.sessions) {
        if (ok && person_owns_session(&erasure->person, entry->session)) {
            archive_remove(&archive, entry);
            erasure->counts[ERASED_SESSIONS]++;
            erasure->in_redis |= wanted.kind == STORE_REDIS;
        }
    }
    return ok && archive_scrub(&archive);
}

static void report(const struct erasure *erasure)
{
    struct admin *admin = erasure->admin;
    struct buf *out = &admin->report;
    json_open_array(out, "erased");
    json_open_object(out, NULL);
    for (size_t kind = 0; kind < ERASED_KIND_COUNT; kind++) {
        if (kind == ERASED_INBOX)
            tables_report(admin, erasure->rows, true);
        json_put_int(out, kind_names[kind], (int64_t)erasure->counts[kind]);
    }
    json_close_object(out);
    json_close_array(out);
    json_put_str(out, "notErased",
                 STR("Not erased: what they said in rooms, or in a main session that others share; "
                     "what an agent wrote of them in its workspace or in other conversations; "
                     "guest files of a session that retention has deleted, until they expire; "
                     "backups, exports and logs; and what providers and channels keep."));
    admin_list(admin, "distant", "Run this on their nodes too, for the files of these agents",
               &erasure->distant);
    if (admin->cluster)
        json_put_str(out, "cluster",
                     STR("Each node erases its index of the notes within moments, or when it next "
                         "joins. Files that end in .before-cluster are left as they are."));
    if (erasure->in_redis || (admin->cluster && erasure->counts[ERASED_NOTES]))
        json_put_str(out, "redis",
                     STR("Redis has the old bytes in its own files until it rewrites them: run "
                         "BGREWRITEAOF and BGSAVE there."));
}

static bool forget(struct admin *admin)
{
    const struct artifact *artifact = admin->deployment->artifact;
    AUTO(erasure_release)
    struct erasure erasure = {admin, .person = person_make(artifact, admin_operand(admin, 0),
                                                           admin_operand(admin, 1), &admin->arena)};
    if (!erasure.person.channel.len || !erasure.person.id.len)
        return error_set(&admin->error, "give a channel and the sender's id there");
    if (!find_settled_entries(&erasure))
        return false;
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++) {
        if (!erase_in_agent(&erasure, agent))
            return error_wrap(&admin->error, "agent %s", admin_wanted(admin, agent).agent.ptr);
    }
    if (!erase_notes(&erasure, STR(""),
                     path_join(&admin->arena, admin->root, STR(SHARED_MEMORY_FOLDER))) ||
        (admin->cluster && !cluster_notes_purge(admin->cluster, &admin->error)) ||
        !go_through_entries(&erasure, true))
        return false;
    report(&erasure);
    return true;
}

int command_forget(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, forget);
}
