#include "engine/tools/skills/search.h"

#include "engine/os/beneath.h"
#include "engine/sandbox/workspace.h"
#include "engine/tools/skills/front_matter.h"
#include "stdlib/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_DEPTH = 6, MAX_FOLDERS = 2000 };

struct search {
    const struct tool_host *host;
    struct arena *arena;
    uint32_t folder;
    int root;
    size_t visited;
    struct strs names;
    struct found_skills found;
};

/* A skill's commands get the sandbox's variables, and none of the engine's. */
static bool has_variable(const struct tool_host *host, struct str name)
{
    VEC_EACH (variable, &host->launch->manifest.sandbox.env) {
        if (str_eq(variable->name, name))
            return worker_secret(host->secrets, variable->secret).len > 0;
    }
    return false;
}

static bool passes_gates(const struct tool_host *host, const struct front_matter *matter,
                         struct error *error)
{
    if (matter->systems.count && !strs_contain(&matter->systems, STR("linux")))
        return error_set(error, "it is not for Linux");
    if (matter->always)
        return true;
    VEC_EACH (name, &matter->programs) {
        if (!workspace_has_program(host->launch, *name))
            return error_set(error, "it needs the program %s", name->ptr);
    }
    VEC_EACH (name, &matter->variables) {
        if (!has_variable(host, *name))
            return error_set(error, "it needs %s in sandbox.docker.env", name->ptr);
    }
    if (matter->settings.count)
        return error_set(error, "it needs OpenClaw's setting %s", matter->settings.items[0].ptr);
    VEC_EACH (name, &matter->any_programs) {
        if (workspace_has_program(host->launch, *name))
            return true;
    }
    return !matter->any_programs.count ||
           error_set(error, "it needs a program such as %s", matter->any_programs.items[0].ptr);
}

static bool read_skill(int fd, struct arena *arena, struct front_matter *matter,
                       struct error *error)
{
    char start[FRONT_MATTER_MAX_BYTES];
    if (fd < 0 && errno == EXDEV)
        return error_set(error, "a link leads out of the skills folder");
    ssize_t got = fd < 0 ? -1 : pread(fd, start, sizeof start, 0);
    if (got < 0)
        return error_errno(error, "cannot read it");
    return front_matter_read((struct str){start, (size_t)got}, arena, matter, error);
}

static bool is_wanted(const struct skill_search *config, const struct front_matter *matter)
{
    return !matter->hidden_from_model &&
           !strs_contain(&config->disabled, str_or(matter->key, matter->name)) &&
           (!config->only_listed || strs_contain(&config->listed, matter->name));
}

static void add_skill(struct search *search, int fd, struct str path, struct str folder_name)
{
    struct front_matter matter = {0};
    struct error error;
    bool usable = read_skill(fd, search->arena, &matter, &error);
    if (usable) {
        matter.name = str_or(matter.name, folder_name);
        if (strs_contain(&search->names, matter.name))
            return;
        strs_push(search->arena, &search->names, matter.name);
        if (!is_wanted(&search->host->launch->manifest.skill_search, &matter))
            return;
        usable = passes_gates(search->host, &matter, &error);
    }
    struct str problem = usable ? STR("") : arena_copy(search->arena, str_from(error.message));
    *VEC_PUSH(search->arena, &search->found) =
        (struct found_skill){search->folder, path, matter.name, matter.description, problem};
}

static int by_name(const void *a, const void *b)
{
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}

static struct strs subfolders(const struct search *search, struct str prefix)
{
    struct strs names = {0};
    int fd = open_beneath(search->root, str_or(prefix, STR(".")).ptr, O_RDONLY | O_DIRECTORY, 0);
    if (fd < 0)
        return names;
    DIR *folder = allocated(fdopendir(fd));
    for (const struct dirent *entry; names.count <= MAX_FOLDERS && (entry = readdir(folder));) {
        struct str name = str_from(entry->d_name);
        if (entry->d_type != DT_REG && name.ptr[0] != '.' && !str_is(name, "node_modules"))
            strs_push(search->arena, &names, arena_copy(search->arena, name));
    }
    closedir(folder);
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, by_name);
    return names;
}

static void note_end_of_search(struct search *search, struct str path)
{
    struct str problem =
        arena_printf(search->arena, "the search ends here, after %d folders", MAX_FOLDERS);
    *VEC_PUSH(search->arena, &search->found) =
        (struct found_skill){search->folder, path, STR(""), STR(""), problem};
}

/* prefix is empty or ends in a slash. Nothing below a skill's own folder is searched. */
static void visit(struct search *search, struct str prefix, struct str name, unsigned depth)
{
    struct str path = arena_printf(search->arena, "%sSKILL.md", prefix.ptr);
    AUTO(fd_close) int fd = open_beneath(search->root, path.ptr, O_RDONLY, 0);
    if (fd >= 0 || (errno != ENOENT && errno != ENOTDIR)) {
        add_skill(search, fd, path, name);
        return;
    }
    struct strs children = depth < MAX_DEPTH ? subfolders(search, prefix) : (struct strs){0};
    VEC_EACH (child, &children) {
        struct str inner = arena_printf(search->arena, "%s%s/", prefix.ptr, child->ptr);
        if (++search->visited <= MAX_FOLDERS)
            visit(search, inner, *child, depth + 1);
        else if (search->visited == MAX_FOLDERS + 1)
            note_end_of_search(search, inner);
    }
}

struct found_skills skill_search_run(const struct tool_host *host, struct arena *arena)
{
    const struct strs *folders = &host->launch->manifest.skill_search.folders;
    struct search search = {.host = host, .arena = arena};
    for (; search.folder < folders->count; search.folder++) {
        AUTO(fd_close) int root = workspace_open_skill_folder(host->launch, search.folder);
        search.root = root;
        search.visited = 0;
        if (root >= 0)
            visit(&search, STR(""), str_from(basename(folders->items[search.folder].ptr)), 0);
    }
    return search.found;
}
