#include "engine/memory/documents.h"

#include "engine/memory/passages.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/os/paths.h"
#include "engine/sandbox/view.h"
#include "engine/text/lines.h"
#include "stdlib/base/file.h"
#include "stdlib/base/map.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#define FILE_MAX_BYTES (16 * MIB)
#define EXCERPT_BYTES (32 * KIB)
enum { MAX_DEPTH = 16, SLICE_MS = 50, CLOCK_TICK_MS = 20 };

static const struct {
    const char *path;
    const char *scope;
} sources[] = {
    {"MEMORY.md", SCOPE_PRIVATE},
    {"memory", SCOPE_PRIVATE},
    {"knowledge", SCOPE_KNOWLEDGE},
};

static const char *const text_endings[] = {".md", ".markdown", ".mdx", ".txt", ".rst", ".csv"};

/* Empty unless the path names a text file in one of the sources, with no step that starts with a
 * dot. */
static struct str scope_of(struct str path)
{
    bool is_text = false;
    for (size_t i = 0; i < COUNT_OF(text_endings); i++) {
        struct str ending = str_from(text_endings[i]);
        is_text = is_text || str_eq_ascii_nocase(str_skip(path, path.len - ending.len), ending);
    }
    if (!is_text || str_contains(path, STR("/.")) || str_contains(path, STR("//")) ||
        str_contains(path, STR("\0")))
        return STR("");
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (path_within(path, str_from(sources[i].path)))
            return str_from(sources[i].scope);
    }
    return STR("");
}

static bool is_hidden(const struct layout *layout, struct str whole_path)
{
    VEC_EACH (guard, &layout->guards) {
        if (path_inside(guard->path, layout->workspace) && guard_hides(guard, whole_path))
            return true;
    }
    return layout->problem.len;
}

static struct str stamp_of(struct arena *arena, const struct stat *status)
{
    return arena_printf(arena, "%ju %jd %jd.%ld", (uintmax_t)status->st_ino,
                        (intmax_t)status->st_size, (intmax_t)status->st_ctim.tv_sec,
                        status->st_ctim.tv_nsec);
}

/* A file that changed within the last tick of the kernel's clock could change again unseen. */
static bool is_settled(const struct stat *status)
{
    return clock_wall_ms() - (status->st_ctim.tv_sec * 1000 + status->st_ctim.tv_nsec / 1000000) >
           CLOCK_TICK_MS;
}

/* Leaves *stamp as it is unless a stamp can be relied on. */
static bool read_text(const struct layout *layout, struct str path, struct arena *arena,
                      struct str *text, struct str *stamp, struct error *error)
{
    struct str whole_path = path_join(arena, layout->workspace, path);
    AUTO(fd_close)
    int fd = is_hidden(layout, whole_path) ? -1 : path_open_exact(whole_path.ptr, O_RDONLY, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(error, "there is no file %.*s in memory", STR_ARG(path));
    if (is_settled(&status))
        *stamp = stamp_of(arena, &status);
    AUTO(buf_release) struct buf content = {0};
    if (!fd_read_all(fd, FILE_MAX_BYTES, &content, error) || !text_check(buf_str(&content), error))
        return error_wrap(error, "%.*s", STR_ARG(path));
    *text = arena_copy(arena, buf_str(&content));
    str_consume(text, TEXT_BOM);
    return true;
}

struct walk {
    struct documents *documents;
    struct arena arena;
    struct map unseen; /* the stamps of indexed files, by path */
};

static void visit(struct walk *walk, int parent, const char *name, struct str path, int depth);

static void visit_folder(struct walk *walk, struct str path, int depth)
{
    const struct layout *layout = walk->documents->layout;
    AUTO(fd_close)
    int fd = view_open_shown(layout, path_join(&walk->arena, layout->workspace, path));
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    if (!folder)
        return;
    int parent = fd_take(&fd);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] != '.')
            visit(walk, parent, entry->d_name,
                  path_join(&walk->arena, path, str_from(entry->d_name)), depth + 1);
    }
    closedir(folder);
}

static void visit(struct walk *walk, int parent, const char *name, struct str path, int depth)
{
    struct documents *documents = walk->documents;
    const struct layout *layout = documents->layout;
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        is_hidden(layout, path_join(&walk->arena, layout->workspace, path)))
        return;
    if (S_ISDIR(status.st_mode) && depth < MAX_DEPTH)
        visit_folder(walk, path, depth);
    if (!S_ISREG(status.st_mode) || !scope_of(path).len)
        return;
    const struct named_value *known = map_get(&walk->unseen, path);
    if (!known || !str_eq(known->value, stamp_of(&walk->arena, &status)))
        strs_push(&documents->arena, &documents->changed, arena_copy(&documents->arena, path));
    map_remove(&walk->unseen, path);
}

static bool take_file(void *context, sqlite3_stmt *row)
{
    struct walk *walk = context;
    struct named_value *file = ARENA_NEW(&walk->arena, struct named_value);
    *file = (struct named_value){database_column(row, 0, &walk->arena),
                                 database_column(row, 1, &walk->arena)};
    map_put(&walk->unseen, file->name, file);
    return true;
}

static void clear_list(struct documents *documents)
{
    arena_release(&documents->arena);
    documents->changed = (struct strs){0};
}

void documents_survey(struct documents *documents, struct collection *collection)
{
    if (!documents->layout)
        return;
    struct walk walk = {.documents = documents};
    clear_list(documents);
    collection_rows(collection, "SELECT path, stamp FROM files", NULL, take_file, &walk);
    AUTO(fd_close)
    int workspace = path_open_exact(documents->layout->workspace.ptr, O_PATH | O_DIRECTORY, 0);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        visit(&walk, workspace, sources[i].path, str_from(sources[i].path), 0);
    size_t cursor = 0;
    for (const struct named_value *gone; (gone = map_next(&walk.unseen, &cursor));) {
        entries_remove(collection, gone->name);
        collection_run(collection, "DELETE FROM files WHERE path = ?",
                       SQL_ARGS(SQL_STR(gone->name)));
    }
    map_release(&walk.unseen);
    arena_release(&walk.arena);
}

static void index_file(const struct layout *layout, struct collection *collection, struct str path)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str text = STR("");
    struct str stamp = STR("");
    struct error error;
    if (!read_text(layout, path, &arena, &text, &stamp, &error))
        log_warning("a file is left out of memory", LOG_TEXT("cause", error.message));
    entries_remove(collection, path);
    struct memory_hits passages = passages_cut(&arena, text);
    VEC_EACH (passage, &passages) {
        passage->path = path;
        passage->scope = scope_of(path);
        entries_add_passage(collection, passage);
    }
    collection_run(collection, "REPLACE INTO files VALUES (?, ?)",
                   SQL_ARGS(SQL_STR(path), SQL_STR(stamp)));
}

bool documents_index_some(struct documents *documents, struct collection *collection)
{
    struct strs *changed = &documents->changed;
    int64_t until_ms = clock_steady_ms() + SLICE_MS;
    while (changed->count && !collection->failed && clock_steady_ms() < until_ms)
        index_file(documents->layout, collection, changed->items[--changed->count]);
    if (!changed->count || collection->failed)
        clear_list(documents);
    return changed->count;
}

bool documents_get(const struct documents *documents, const struct memory_caller *caller,
                   const struct memory_order *order, struct memory_hits *hits, struct arena *arena,
                   struct error *error)
{
    struct str path = order->path;
    if (!str_consume(&path, STR(WORKSPACE_TARGET "/")))
        str_consume(&path, STR("./"));
    struct memory_hit hit = {.path = path, .scope = scope_of(path)};
    if (!documents->layout || !strs_contain(&caller->readable, hit.scope))
        return error_set(error, "there is no file %.*s in memory", STR_ARG(path));
    struct str rest = STR("");
    struct str stamp;
    if (!read_text(documents->layout, path, arena, &rest, &stamp, error))
        return false;
    hit.first_line = order->first_line ? order->first_line : 1;
    for (; rest.len && hit.last_line + 1 < hit.first_line; hit.last_line++)
        text_take_line(&rest);
    if (!rest.len && hit.first_line > 1)
        return error_set(error, "%.*s has only %u lines", STR_ARG(path), hit.last_line);
    AUTO(buf_release) struct buf lines = {0};
    uint32_t left = order->line_count ? order->line_count : UINT32_MAX;
    for (; left && rest.len && lines.len < EXCERPT_BYTES; left--, hit.last_line++)
        text_add(&lines, text_take_line(&rest), STR("\n"));
    hit.text = arena_copy(arena, buf_str(&lines));
    *VEC_PUSH(arena, hits) = hit;
    return true;
}
