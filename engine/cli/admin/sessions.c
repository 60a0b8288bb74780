/* The commands that list, show, export and delete an agent's sessions. */
#include "engine/cli/admin/archive.h"
#include "engine/cli/admin/files.h"
#include "engine/os/clock.h"
#include "engine/sandbox/guest_folder.h"
#include "engine/sessions/session_file.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

static struct str time_text(struct arena *arena, uint64_t ms)
{
    return arena_copy(arena, CLOCK_TEXT(ms));
}

static bool open_named(struct admin *admin, struct archive *archive, enum archive_use use)
{
    struct placement wanted;
    return admin_named(admin, &wanted) && placement_check(&wanted, &admin->error) &&
           archive_open(archive, admin, &wanted, use);
}

static bool no_such_session(struct admin *admin)
{
    return error_set(&admin->error, "agent %s has no session '%s'; see 'sessions list'",
                     admin_operand(admin, 0).ptr, admin_operand(admin, 1).ptr);
}

static bool list(struct admin *admin)
{
    AUTO(archive_close) struct archive archive = {0};
    if (!open_named(admin, &archive, ARCHIVE_READABLE))
        return false;
    json_open_array(&admin->report, "sessions");
    VEC_EACH (entry, &archive.sessions) {
        json_open_object(&admin->report, NULL);
        json_put_str(&admin->report, "lastActive", time_text(&admin->arena, entry->active_ms));
        json_put_str(&admin->report, "kind", entry->one_off ? STR("one-off") : STR("lasting"));
        json_put_str(&admin->report, "session", entry->session);
        json_close_object(&admin->report);
    }
    json_close_array(&admin->report);
    return true;
}

static void put_message(struct admin *admin, const struct message *message)
{
    AUTO(buf_release) struct buf text = {0};
    if (message->speaker.len)
        buf_printf(&text, "%s: ", message->speaker.ptr);
    buf_add(&text, message_text(message, &admin->arena));
    VEC_EACH (part, &message->parts) {
        if (part_is_media(part))
            buf_printf(&text, " [%s]", part->media_type.ptr);
        else if (part->kind == PART_CALL)
            buf_printf(&text, " [%s %s]", part->name.ptr, part->text.ptr);
    }
    json_open_object(&admin->report, NULL);
    json_put_str(&admin->report, "time", time_text(&admin->arena, message->created_ms));
    json_put_str(&admin->report, "role", str_from(role_names[message->role]));
    json_put_str(&admin->report, "text", unicode_trim(buf_str(&text)));
    json_close_object(&admin->report);
}

static bool show(struct admin *admin)
{
    AUTO(archive_close) struct archive archive = {0};
    struct messages messages = {0};
    if (!open_named(admin, &archive, ARCHIVE_UNLISTED) ||
        (archive.store &&
         !archive_read(&archive, admin_operand(admin, 1), ARCHIVE_WORDS, &admin->arena, &messages)))
        return false;
    if (!messages.count)
        return no_such_session(admin);
    json_open_array(&admin->report, "messages");
    VEC_EACH (message, &messages)
        put_message(admin, message);
    json_close_array(&admin->report);
    return true;
}

static bool export_one(struct archive *archive, const struct session_entry *entry)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf line = {0};
    struct messages messages = {0};
    if (!archive_read(archive, entry->session, ARCHIVE_BYTES, &arena, &messages))
        return false;
    session_header_put(&line, entry->session, entry->one_off);
    fputs(line.data, stdout);
    VEC_EACH (message, &messages) {
        buf_truncate(&line, 0);
        message_put_line(&line, message);
        puts(line.data);
    }
    return !ferror(stdout) || error_errno(&archive->admin->error, "cannot write the export");
}

static bool export_all(struct admin *admin)
{
    AUTO(archive_close) struct archive archive = {0};
    bool ok = open_named(admin, &archive, ARCHIVE_EXISTING);
    VEC_EACH (entry, &archive.sessions)
        ok = ok && export_one(&archive, entry);
    return ok;
}

static bool delete_one(struct admin *admin)
{
    struct placement wanted;
    AUTO(fd_close) int hold = admin_named(admin, &wanted) ? admin_hold(admin, &wanted) : -1;
    AUTO(archive_close) struct archive archive = {0};
    if (hold < 0 || !open_named(admin, &archive, ARCHIVE_READABLE))
        return false;
    const struct session_entry *entry = archive_find(&archive, admin_operand(admin, 1));
    if (!entry)
        return no_such_session(admin);
    if (!files_remove_tree(guest_folder_path(wanted.files, entry->session, &admin->arena),
                           &admin->error))
        return false;
    archive_remove(&archive, entry);
    struct strs distant = {0};
    if (!archive_scrub(&archive) || !admin_note_if_distant(admin, wanted.agent, &distant))
        return false;
    admin_say(admin, "deleted");
    admin_list(admin, "distant", "Any guest folder stays until it expires", &distant);
    return true;
}

int command_sessions_list(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, list);
}

int command_sessions_show(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, show);
}

int command_sessions_export(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, export_all);
}

int command_sessions_delete(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, delete_one);
}
