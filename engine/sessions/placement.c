#include "engine/sessions/placement.h"

#include "engine/os/paths.h"
#include "engine/sandbox/guest_folder.h"
#include "engine/state/redis/tls.h"
#include "engine/state/redis/url.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum { NOTE_VERSION = 1 };

#define NOTE_MAX_BYTES (64 * KIB)
#define LONE_PREFIX "ocl"

RECORD(placement, FIELD(placement, root), FIELD(placement, agent),
       FIELD_ENUM(placement, kind, store_names), FIELD(placement, folder),
       FIELD(placement, redis_url), FIELD(placement, cluster_prefix), FIELD(placement, files),
       FIELD(placement, storage));

struct placement placement_default(struct str root, struct str agent, struct arena *arena)
{
    struct str folder = arena_printf(arena, "%s/agents/%s", root.ptr, agent.ptr);
    return (struct placement){root, agent, STORE_SQLITE, folder, .files = folder};
}

static struct str own_file(const struct placement *placement, const char *ending,
                           struct arena *arena)
{
    return arena_printf(arena, "%s/placements/%s.%s", placement->root.ptr, placement->agent.ptr,
                        ending);
}

static bool make_parent(struct str path, struct arena *arena, struct error *error)
{
    return folder_make(arena_copy(arena, path_folder(path)).ptr, 0700, error);
}

struct str placement_describe(const struct placement *placement, struct arena *arena)
{
    struct redis_url url;
    struct error ignored;
    if (placement->kind != STORE_REDIS)
        return path_join(arena, placement->folder,
                         placement->kind == STORE_FILE ? STR(SESSIONS_FOLDER)
                                                       : STR(SESSIONS_DATABASE));
    return redis_url_parse(placement->redis_url, arena, &url, &ignored) ? url.shown : STR("Redis");
}

static struct str prefix_of(const struct placement *placement)
{
    return str_or(placement->cluster_prefix, STR(LONE_PREFIX));
}

bool placement_same_store(const struct placement *a, const struct placement *b)
{
    AUTO(arena_release) struct arena arena = {0};
    /* A cluster's Redis moves as a whole, which no one node can check. */
    return str_eq(prefix_of(a), prefix_of(b)) &&
           ((a->cluster_prefix.len && b->cluster_prefix.len) ||
            str_eq(placement_describe(a, &arena), placement_describe(b, &arena)));
}

bool placement_is_used(const struct placement *placement)
{
    AUTO(arena_release) struct arena arena = {0};
    return placement->kind == STORE_REDIS ||
           access(placement_describe(placement, &arena).ptr, F_OK) == 0 || errno != ENOENT;
}

/* The default needs no note. */
static bool read_note(const struct placement *of, struct arena *arena, struct placement *noted,
                      struct error *error)
{
    *noted = placement_default(of->root, of->agent, arena);
    struct str path = own_file(of, "json", arena);
    AUTO(buf_release) struct buf text = {0};
    if (!file_read(path.ptr, NOTE_MAX_BYTES, &text, error))
        return error->system == ENOENT;
    AUTO(json_release) struct json_object *note = json_parse_object(buf_str(&text), error);
    if (!backend_check_version(path.ptr, json_get_int(note, "version", 0), NOTE_VERSION, error))
        return false;
    int kind = record_enum_value(store_names, json_get_str(note, "store"));
    struct str folder = arena_copy(arena, json_get_str(note, "folder"));
    if (kind < 0 || !folder.len)
        return error_set(error, "%s is damaged", path.ptr);
    noted->kind = (enum store_kind)kind;
    noted->folder = folder.ptr[0] == '/' ? folder : path_join(arena, of->root, folder);
    noted->redis_url = arena_copy(arena, json_get_str(note, "redis"));
    noted->cluster_prefix = arena_copy(arena, json_get_str(note, "cluster"));
    noted->files = str_or(arena_copy(arena, json_get_str(note, "files")), noted->folder);
    return true;
}

static bool are_alike(const struct placement *a, const struct placement *b)
{
    return str_eq(a->folder, b->folder) && placement_same_store(a, b);
}

bool placement_note(const struct placement *placement, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct placement noted;
    if (!read_note(placement, &arena, &noted, error))
        return false;
    if (are_alike(&noted, placement) && str_eq(noted.files, placement->files) &&
        str_eq(noted.cluster_prefix, placement->cluster_prefix) &&
        str_eq(placement_describe(&noted, &arena), placement_describe(placement, &arena)))
        return true;
    AUTO(buf_release) struct buf text = {0};
    json_open_object(&text, NULL);
    json_put_int(&text, "version", NOTE_VERSION);
    json_put_str(&text, "store", str_from(store_names[placement->kind]));
    json_put_str(&text, "folder",
                 path_inside(placement->folder, placement->root)
                     ? path_below(placement->folder, placement->root)
                     : placement->folder);
    if (placement->kind == STORE_REDIS)
        json_put_str(&text, "redis", placement_describe(placement, &arena));
    if (placement->cluster_prefix.len)
        json_put_str(&text, "cluster", placement->cluster_prefix);
    if (placement->storage.len)
        json_put_str(&text, "files", placement->files);
    buf_add(&text, STR("}\n"));
    struct str path = own_file(placement, "json", &arena);
    return make_parent(path, &arena, error) && file_replace(path.ptr, buf_str(&text), 0600, error);
}

static bool check_storage(const struct placement *placement, struct error *error)
{
    struct str storage = placement->storage;
    if (storage.len && access(storage.ptr, F_OK) != 0)
        return error_errno(error, "cluster.shared_storage: %s is not mounted, or cannot be used",
                           storage.ptr);
    return !storage.len ||
           !(path_within(placement->root, storage) || path_within(placement->folder, storage)) ||
           error_set(error, "a state folder holds databases and locks, so it cannot lie in "
                            "cluster.shared_storage");
}

static bool leaves_guests(const struct placement *actual, const struct placement *wanted,
                          struct arena *arena)
{
    return !str_eq(actual->files, wanted->files) &&
           access(path_join(arena, actual->files, STR(GUESTS_FOLDER)).ptr, F_OK) == 0;
}

bool placement_find(const struct placement *wanted, struct arena *arena, struct placement *actual,
                    bool *stranded, struct error *error)
{
    struct redis_url url;
    if (wanted->kind == STORE_REDIS && (!redis_url_parse(wanted->redis_url, arena, &url, error) ||
                                        (url.server.tls && !redis_tls_check(error))))
        return false;
    if (!check_storage(wanted, error) || !read_note(wanted, arena, actual, error))
        return false;
    /* A folder that is gone was moved by hand, or never used. */
    if (access(actual->folder.ptr, F_OK) != 0 && errno == ENOENT)
        actual->folder = wanted->folder;
    *stranded = !are_alike(actual, wanted) &&
                (!str_eq(actual->folder, wanted->folder) || placement_is_used(actual));
    *stranded |= leaves_guests(actual, wanted, arena);
    if (!*stranded)
        *actual = *wanted;
    else if (placement_same_store(actual, wanted))
        actual->redis_url = wanted->redis_url;
    return true;
}

bool placement_check(const struct placement *wanted, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct placement actual;
    bool stranded = false;
    if (!placement_find(wanted, &arena, &actual, &stranded, error))
        return false;
    return !stranded ||
           error_set(error,
                     "session_store, state_dir or shared_storage has changed; run 'ocl-engine "
                     "sessions move %s "
                     "GATEWAY.BIN' to bring the agent's history from %s, or 'sessions accept' to "
                     "go on without it",
                     wanted->agent.ptr,
                     placement_same_store(&actual, wanted)
                         ? actual.files.ptr
                         : placement_describe(&actual, &arena).ptr);
}

struct backend *placement_open(const struct placement *placement, struct event_base *loop,
                               int64_t patience_ms, struct error *error)
{
    if (placement->kind == STORE_REDIS)
        return redis_backend_open(loop, placement->redis_url, placement->cluster_prefix,
                                  placement->agent, patience_ms, error);
    return (placement->kind == STORE_FILE ? file_backend_open
                                          : sqlite_backend_open)(loop, placement->folder, error);
}

int placement_lock(const struct placement *placement, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str path = own_file(placement, "lock", &arena);
    if (!make_parent(path, &arena, error))
        return -1;
    AUTO(fd_close) int fd = open(path.ptr, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && flock(fd, LOCK_EX) == 0)
        return fd_take(&fd);
    error_from_errno(error, "cannot lock %s", path.ptr);
    return -1;
}

bool placement_is_locked(const struct placement *placement)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(fd_close) int fd = open(own_file(placement, "lock", &arena).ptr, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0;
}
