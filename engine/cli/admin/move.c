/* Brings an agent's history to where its config now wants it. Nothing is removed before its copy is
 * on disk, and a move that was cut off can be run again. */
#include "engine/cli/admin/move.h"

#include "engine/cli/admin/files.h"
#include "engine/memory/stored.h"
#include "engine/os/paths.h"
#include "engine/sandbox/guest_folder.h"
#include "stdlib/base/file.h"

#include <stdlib.h>

#define OLD_URL_VARIABLE "OCL_OLD_REDIS_URL"

bool move_folder(struct admin *admin, struct str from, struct str to, struct str name)
{
    return folder_make(to.ptr, 0700, &admin->error) &&
           (str_eq(from, to) || files_move_tree(path_join(&admin->arena, from, name),
                                                path_join(&admin->arena, to, name), &admin->error));
}

bool move_folders(struct admin *admin, const struct placement *old, const struct placement *wanted)
{
    return move_folder(admin, old->folder, wanted->folder, STR(MEMORY_FOLDER)) &&
           move_folder(admin, old->files, wanted->files, STR(GUESTS_FOLDER));
}

/* The password of the old Redis was never noted. */
bool move_open_old(struct admin *admin, const struct placement *old, struct archive *archive)
{
    struct placement given = *old;
    given.redis_url = str_or(str_from(getenv(OLD_URL_VARIABLE)), old->redis_url);
    return archive_open(archive, admin, &given, ARCHIVE_EXISTING) ||
           (old->kind == STORE_REDIS &&
            error_wrap(&admin->error, "cannot open the old store (" OLD_URL_VARIABLE
                                      " can give its URL, with the password)"));
}

/* A session that the new store has already stays in the old: the two may be one server under two
 * names, or hold different conversations. */
static bool move_sessions(struct admin *admin, const struct placement *old,
                          const struct placement *wanted)
{
    AUTO(archive_close) struct archive from = {0};
    AUTO(archive_close) struct archive to = {0};
    if (!move_open_old(admin, old, &from) || !archive_open(&to, admin, wanted, ARCHIVE_CREATE) ||
        !archive_copy(&from, &to) || !move_folders(admin, old, wanted) ||
        !placement_note(wanted, &admin->error))
        return false;
    size_t left = 0;
    VEC_EACH (entry, &from.sessions) {
        if (archive_find(&to, entry->session))
            left++;
        else
            archive_remove(&from, entry);
    }
    if (!archive_scrub(&from))
        return false;
    struct str note = arena_printf(&admin->arena, "; already there, so also left in %s: %zu",
                                   placement_describe(old, &admin->arena).ptr, left);
    return admin_say(admin, "sessions moved to %s: %zu%s",
                     placement_describe(wanted, &admin->arena).ptr, from.sessions.count - left,
                     left ? note.ptr : "");
}

static bool move(struct admin *admin)
{
    struct placement wanted;
    struct placement old;
    bool stranded = false;
    AUTO(fd_close) int hold = admin_named(admin, &wanted) ? admin_hold(admin, &wanted) : -1;
    if (hold < 0 || !placement_find(&wanted, &admin->arena, &old, &stranded, &admin->error))
        return false;
    if (!stranded)
        return admin_say(admin, "the history is already where the config says");
    if (!placement_same_store(&old, &wanted))
        return move_sessions(admin, &old, &wanted);
    return move_folders(admin, &old, &wanted) && placement_note(&wanted, &admin->error) &&
           admin_say(admin, "memory is now in %s, and guests' files in %s", wanted.folder.ptr,
                     wanted.files.ptr);
}

static bool accept_placement(struct admin *admin)
{
    struct placement wanted;
    AUTO(fd_close) int hold = admin_named(admin, &wanted) ? admin_hold(admin, &wanted) : -1;
    return hold >= 0 && placement_note(&wanted, &admin->error) &&
           admin_say(admin, "the agent goes on with what is in %s",
                     placement_describe(&wanted, &admin->arena).ptr);
}

int command_sessions_move(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, move);
}

int command_sessions_accept(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, accept_placement);
}
