/* Adds the sessions of an export to an agent. The file is read twice, so that a bad one adds
 * nothing and a large one is never held whole. */
#include "engine/cli/admin/archive.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

struct import {
    struct admin *admin;
    struct str prefix; /* of the agent's session keys */
    FILE *file;
    struct archive *archive; /* NULL while the file is only checked */
    struct map seen;
    struct session_entry session;
    struct arena arena; /* of the session's messages */
    struct messages messages;
    size_t added;
    size_t present;
};

static void import_release(struct import *import)
{
    if (import->file)
        fclose(import->file);
    map_release(&import->seen);
    arena_release(&import->arena);
}

static void end_session(struct import *import)
{
    if (import->archive && archive_find(import->archive, import->session.session)) {
        import->present++;
    } else if (import->archive && import->messages.count) {
        archive_add(import->archive, &import->session, &import->messages);
        import->added++;
    }
    arena_release(&import->arena);
    import->messages = (struct messages){0};
    import->session = (struct session_entry){0};
}

static bool begin_session(struct import *import, struct json_object *header)
{
    struct error *error = &import->admin->error;
    struct str key = arena_copy(&import->admin->arena, json_get_str(header, "session"));
    if (!backend_check_version("the session", json_get_int(header, "version", 0),
                               STORE_FORMAT_VERSION, error))
        return false;
    if (!str_starts_with(key, import->prefix))
        return error_set(error, "the keys of this agent's sessions start with '%s', unlike '%s'",
                         import->prefix.ptr, key.ptr);
    if (map_get(&import->seen, key))
        return error_set(error, "the session '%s' comes twice", key.ptr);
    map_put(&import->seen, key, import);
    end_session(import);
    import->session = (struct session_entry){key, .one_off = json_get_bool(header, "oneOff")};
    return true;
}

static bool take_line(struct import *import, struct str line)
{
    struct error *error = &import->admin->error;
    AUTO(json_release) struct json_object *object = json_parse_object(line, error);
    if (!object)
        return false;
    if (json_get(object, "version") || json_get(object, "session"))
        return begin_session(import, object);
    if (!import->session.session.len)
        return error_set(error, "expected a session's header, as 'sessions export' writes it");
    return message_read_line(VEC_PUSH(&import->arena, &import->messages), line, &import->arena,
                             error);
}

static bool read_through(struct import *import)
{
    struct error *error = &import->admin->error;
    const char *path = admin_operand(import->admin, 1).ptr;
    if (fseek(import->file, 0, SEEK_SET) != 0)
        return error_errno(error, "%s must be a regular file", path);
    map_release(&import->seen);
    char *text = NULL;
    size_t capacity = 0;
    bool ok = true;
    ssize_t len = 0;
    for (size_t number = 1; ok && (len = getline(&text, &capacity, import->file)) >= 0; number++) {
        struct str line = unicode_trim((struct str){text, (size_t)len});
        ok = !line.len || take_line(import, line) || error_wrap(error, "%s:%zu", path, number);
    }
    free(text);
    if (!ok || (ferror(import->file) && !error_errno(error, "cannot read %s", path)))
        return false;
    end_session(import);
    return true;
}

static bool import_file(struct admin *admin)
{
    struct placement wanted;
    if (!admin_named(admin, &wanted))
        return false;
    AUTO(import_release)
    struct import import = {admin, arena_printf(&admin->arena, "agent:%s:", wanted.agent.ptr),
                            .file = fopen(admin_operand(admin, 1).ptr, "re")};
    if (!import.file)
        return error_errno(&admin->error, "cannot open %s", admin_operand(admin, 1).ptr);
    AUTO(fd_close) int hold = read_through(&import) ? admin_hold(admin, &wanted) : -1;
    AUTO(archive_close) struct archive archive = {0};
    import.archive = &archive;
    return hold >= 0 && placement_check(&wanted, &admin->error) &&
           archive_open(&archive, admin, &wanted, ARCHIVE_CREATE) &&
           placement_note(&wanted, &admin->error) && read_through(&import) &&
           archive_wait(&archive) &&
           admin_say(admin, "sessions imported: %zu; already there, and left as they were: %zu",
                     import.added, import.present);
}

int command_sessions_import(UNUSED const struct command *command, const struct options *options)
{
    return admin_run(options, import_file);
}
