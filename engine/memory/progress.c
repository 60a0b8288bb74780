#include "engine/memory/progress.h"

#include "stdlib/base/file.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#define PROGRESS_MAX_BYTES (8 * KIB)
enum { PROGRESS_VERSION = 1 };

static const char *path_of(struct arena *arena, struct str folder, struct str agent)
{
    return arena_printf(arena, "%.*s/%.*s.progress", STR_ARG(folder), STR_ARG(agent)).ptr;
}

void progress_write(struct str folder, struct str agent, const struct progress *progress)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_put_int(&json, "version", PROGRESS_VERSION);
    json_put_str(&json, "model", progress->model);
    json_put_int(&json, "entries", progress->entries);
    json_put_int(&json, "embedded", progress->embedded);
    json_put_str(&json, "problem", progress->problem);
    json_close_object(&json);
    /* Not file_replace(), whose two syncs a search would wait for. */
    const char *path = path_of(&arena, folder, agent);
    const char *draft = arena_printf(&arena, "%s.new", path).ptr;
    AUTO(fd_close)
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct error ignored;
    if (fd >= 0 && fd_write_all(fd, buf_str(&json), &ignored))
        rename(draft, path);
}

bool progress_read(struct str folder, struct str agent, struct arena *arena,
                   struct progress *progress)
{
    AUTO(fd_close)
    int fd = open(path_of(arena, folder, agent), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    AUTO(buf_release) struct buf content = {0};
    struct error ignored;
    if (fd < 0 || !fd_read_all(fd, PROGRESS_MAX_BYTES, &content, &ignored))
        return false;
    AUTO(json_release) struct json_object *json = json_parse(buf_str(&content), &ignored);
    *progress = (struct progress){
        .model = arena_copy(arena, json_get_str(json, "model")),
        .entries = json_get_int(json, "entries", 0),
        .embedded = json_get_int(json, "embedded", 0),
        .problem = arena_copy(arena, json_get_str(json, "problem")),
    };
    return json_get_int(json, "version", 0) == PROGRESS_VERSION;
}
