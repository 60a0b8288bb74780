#include "engine/gateway/runtime/programs.h"

#include "engine/os/paths.h"
#include "stdlib/base/file.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#define SKILL_TARGET "/skill"

/* All that a sandbox sees of the host. The rest of /etc holds keys and accounts. */
static const char system_pattern[] =
    "/{usr,bin,sbin,lib,lib32,lib64,nix/store,"
    "etc/{alternatives,ld.so.cache,localtime,os-release,ssl/certs,pki/{ca-trust,tls/certs},java*}}";
static const char browser_pattern[] = "/etc/{fonts,chromium,chromium.d}";

static const char *const browser_names[] = {"chromium", "chromium-browser", "google-chrome",
                                            "google-chrome-stable", NULL};
static const char *const shell_names[] = {"bash", "sh", NULL};

static const struct interpreter {
    const char *extension;
    const char *const *names;
} interpreters[] = {
    {".js", (const char *const[]){"node", NULL}},
    {".mjs", (const char *const[]){"node", NULL}},
    {".cjs", (const char *const[]){"node", NULL}},
    {".py", (const char *const[]){"python3", NULL}},
    {".sh", shell_names},
    {".bash", shell_names},
};

struct finder {
    const struct survey *survey;
    struct arena *arena;
    struct layout *layout;
    bool prefers_host; /* nothing of the agent's is sandboxed but its guests */
};

static bool is_folder(struct str path)
{
    struct stat status;
    return stat(path.ptr, &status) == 0 && S_ISDIR(status.st_mode);
}

static void add_matches(const struct finder *finder, const char *pattern, struct mounts *mounts)
{
    glob_t found;
    if (glob(pattern, GLOB_BRACE, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct str target = arena_copy(finder->arena, str_from(found.gl_pathv[i]));
        struct str source = survey_locate(finder->survey, finder->arena, target);
        *VEC_PUSH(finder->arena, mounts) = (struct mount){source, target, true};
    }
    globfree(&found);
}

static bool holds_private(const struct survey *survey, struct str folder)
{
    const struct guards within[] = {guards_at(&survey->guards, folder),
                                    guards_inside(&survey->guards, folder)};
    for (size_t i = 0; i < COUNT_OF(within); i++) {
        VEC_EACH (guard, &within[i]) {
            if (guard->kind != GUARD_READ_ONLY)
                return true;
        }
    }
    /* Folders such as /tmp and ~/bin's parent hold everybody's things. */
    struct str home = survey->roots->home;
    struct str parent = path_folder(folder);
    return str_is(parent, "/") || (str_eq(parent, home) && path_name(folder).ptr[0] == '.');
}

struct str programs_code_root(const struct survey *survey, struct arena *arena, struct str file)
{
    struct str folder = path_folder(file);
    return holds_private(survey, folder) ? file : arena_copy(arena, folder);
}

static bool shows(const struct mounts *mounts, struct str path)
{
    VEC_EACH (mount, mounts) {
        if (path_within(path, mount->target))
            return true;
    }
    return false;
}

/* The part of the host that comes with a path: a whole node_modules, the prefix above a bin folder,
 * or a file's folder. */
static struct str installation_of(const struct finder *finder, struct str path)
{
    const char *modules = strstr(path.ptr, MODULES "/");
    if (modules)
        return arena_copy(finder->arena,
                          str_first(path, (size_t)(modules - path.ptr) + strlen(MODULES)));
    if (is_folder(path))
        return path;
    struct str root = programs_code_root(finder->survey, finder->arena, path);
    return str_is(path_name(root), "bin") ? programs_code_root(finder->survey, finder->arena, root)
                                          : root;
}

static void show_as_named(const struct finder *finder, struct program *program, struct str path)
{
    struct str target = installation_of(finder, path);
    if (shows(&finder->layout->system, target) || shows(&program->needs, target) ||
        str_is(target, "/") || path_within(target, STR("/proc")) ||
        path_within(target, STR("/dev")))
        return;
    *VEC_PUSH(finder->arena, &program->needs) =
        (struct mount){survey_locate(finder->survey, finder->arena, target), target, true};
}

/* Shows a path under its own name, and also what it links to. */
static void show(const struct finder *finder, struct program *program, struct str path)
{
    if (!str_starts_with(path, STR("/")) || access(path.ptr, F_OK) != 0)
        return;
    show_as_named(finder, program, path);
    show_as_named(finder, program, survey_locate(finder->survey, finder->arena, path));
}

/* The system's own comes first, since a version manager's shim needs the home folder. */
static void find(const struct finder *finder, struct program *program, const char *const *names)
{
    struct str paths[] = {STR(SANDBOX_PATH), finder->layout->search_path};
    for (const char *const *name = names; *name; name++) {
        for (size_t i = 0; i < COUNT_OF(paths) && !program->path.len; i++)
            program->path =
                path_find_program(finder->arena, paths[i ^ finder->prefers_host], str_from(*name));
    }
    if (program->path.len)
        show(finder, program, program->path);
    else
        program->problem =
            arena_printf(finder->arena, "%s is not installed, or not on the engine's PATH", *names);
}

static void find_named(const struct finder *finder, struct program *program, struct str name,
                       struct str folder)
{
    if (!str_contains(name, STR("/"))) {
        find(finder, program, (const char *const[]){name.ptr, NULL});
        return;
    }
    bool relative = !strchr("/~$", name.ptr[0]) && folder.len;
    program->path = relative ? path_join(finder->arena, folder, name)
                             : roots_resolve(finder->survey->roots, finder->arena, name);
    if (access(program->path.ptr, X_OK) != 0)
        program->problem =
            arena_printf(finder->arena, "%s is missing or cannot be run", program->path.ptr);
    show(finder, program, program->path);
}

static struct str secret_value(const struct finder *finder, struct program *program,
                               struct str name)
{
    struct str problem = vault_problem(finder->survey->vault, name);
    if (problem.len)
        program->problem =
            arena_printf(finder->arena, "the secret %s is missing: %s", name.ptr, problem.ptr);
    return vault_get(finder->survey->vault, name);
}

static void add_env(const struct finder *finder, struct program *program,
                    const struct named_secrets *env)
{
    VEC_EACH (variable, env) {
        struct str value = secret_value(finder, program, variable->secret);
        *VEC_PUSH(finder->arena, &program->env) = (struct named_value){variable->name, value};
    }
}

static void show_script(const struct finder *finder, struct program *program)
{
    struct arena *arena = finder->arena;
    struct str root = programs_code_root(finder->survey, arena, program->script);
    program->script_as = path_join(arena, STR(SKILL_TARGET), path_name(program->script));
    *VEC_PUSH(arena, &program->needs) = (struct mount){
        root, str_eq(root, program->script) ? program->script_as : STR(SKILL_TARGET), true};
    struct str modules = survey_locate(finder->survey, arena, STR("." MODULES));
    if (str_is(path_name(program->path), "node") && is_folder(modules))
        *VEC_PUSH(arena, &program->needs) = (struct mount){modules, STR(MODULES), true};
}

static struct program find_skill(const struct finder *finder, const struct script_skill *skill)
{
    struct program program = {.script =
                                  survey_locate(finder->survey, finder->arena, skill->script)};
    const struct interpreter *interpreter = NULL;
    for (size_t i = 0; i < COUNT_OF(interpreters); i++) {
        if (str_ends_with(skill->script, str_from(interpreters[i].extension)))
            interpreter = &interpreters[i];
    }
    if (interpreter)
        find(finder, &program, interpreter->names);
    else
        program.problem = STR("a script's name must end in .js, .mjs, .cjs, .py or .sh");
    if (access(program.script.ptr, R_OK) != 0)
        program.problem =
            arena_printf(finder->arena, "the script %s is missing", skill->script.ptr);
    show_script(finder, &program);
    add_env(finder, &program, &skill->env);
    return program;
}

static struct program find_server(const struct finder *finder, const struct mcp_server *server)
{
    struct program program = {0};
    if (!server->command.len)
        return (struct program){.problem = STR("this server has no command")};
    if (server->cwd.len) {
        program.cwd = survey_locate(finder->survey, finder->arena, server->cwd);
        show(finder, &program, program.cwd);
    }
    find_named(finder, &program, server->command, program.cwd);
    VEC_EACH (name, &server->args) {
        struct str argument = secret_value(finder, &program, *name);
        strs_push(finder->arena, &program.args, argument);
        show(finder, &program, argument);
    }
    add_env(finder, &program, &server->env);
    return program;
}

static struct program find_browser(const struct finder *finder, const struct manifest *manifest)
{
    struct program program = {0};
    if (!manifest->needs.browser)
        return (struct program){.problem = STR("this agent has no browser")};
    if (manifest->web.browser_path.len)
        find_named(finder, &program, manifest->web.browser_path, STR(""));
    else
        find(finder, &program, browser_names);
    /* Google's package links to /opt through /etc/alternatives, which show() has followed. */
    add_matches(finder, browser_pattern, &program.needs);
    return program;
}

static struct program find_shell(const struct finder *finder, const struct manifest *manifest)
{
    struct program program = {0};
    if (!manifest->needs.shell)
        return (struct program){.problem = STR("this agent has no shell")};
    find(finder, &program, shell_names);
    /* Without it, bash reads ~/.bashrc whenever its input is a socket. */
    if (str_is(path_name(program.path), "bash"))
        strs_push(finder->arena, &program.args, STR("--norc"));
    add_env(finder, &program, &manifest->sandbox.env);
    return program;
}

void programs_find(const struct survey *survey, const struct manifest *manifest,
                   struct arena *arena, struct layout *layout)
{
    struct finder finder = {survey, arena, layout, manifest->sandbox.mode == SANDBOX_OFF};
    add_matches(&finder, system_pattern, &layout->system);
    layout->shell = find_shell(&finder, manifest);
    layout->browser = find_browser(&finder, manifest);
    VEC_EACH (skill, &manifest->skills)
        *VEC_PUSH(arena, &layout->skills) = find_skill(&finder, skill);
    VEC_EACH (server, &manifest->mcp_servers)
        *VEC_PUSH(arena, &layout->servers) = find_server(&finder, server);
}
