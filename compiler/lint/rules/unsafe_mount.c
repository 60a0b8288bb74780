/* Mounts that hand a sandbox what it is there to keep out. */
#include "compiler/lint/folders.h"

static const struct str system_folders[] = {
    STR_INIT("/etc"),  STR_INIT("/proc"), STR_INIT("/sys"),     STR_INIT("/dev"),
    STR_INIT("/boot"), STR_INIT("/run"),  STR_INIT("/var/run"),
};

#define KEY_FOLDERS ".aws|.cargo|.config|.docker|.gnupg|.netrc|.npm|.ssh"

/* What follows a home folder: "" for the folder itself. False for a path in no home folder. */
static bool within_home(struct str path, struct str *rest)
{
    struct str user;
    if (str_consume(&path, STR("/home/")) || str_consume(&path, STR("/Users/"))) {
        str_cut(path, '/', &user, rest);
        return true;
    }
    bool is_home = folder_holds(STR("/root"), path) || folder_holds(STR("~/"), path);
    str_cut(str_skip(path, 1), '/', &user, rest);
    return is_home;
}

static const char *host_danger(struct str source)
{
    struct str rest;
    struct str first;
    if (str_ends_with(source, STR("/docker.sock")))
        return "Docker's socket, and with it the whole host";
    for (size_t i = 0; i < COUNT_OF(system_folders); i++) {
        if (folder_holds(system_folders[i], source) || folder_holds(source, system_folders[i]))
            return "the host's system folders";
    }
    if (!within_home(source, &rest))
        return str_is(source, "/home") || str_is(source, "/Users") ? "every home folder" : NULL;
    if (!rest.len || str_is(rest, ".openclaw"))
        return "a home folder's keys and settings";
    str_cut(rest, '/', &first, &rest);
    return paths_lists(STR(KEY_FOLDERS), first) ? "a folder that holds credentials" : NULL;
}

/* For each folder, two that it holds or is: a state folder, or workspaces of different agents. */
struct contents {
    struct folder folders[2];
};

static void note_contents(struct lint *lint, struct map *contents, struct folder folder)
{
    struct str path = folder.path;
    do {
        struct contents *known = map_get(contents, path);
        if (!known) {
            known = ARENA_NEW(&lint->arena, struct contents);
            map_put(contents, path, known);
        }
        known->folders[known->folders[0].agent != NULL] = folder;
    } while (folder_go_up(&path));
}

static void check_bind(struct lint *lint, const struct map *contents, const struct agent *agent,
                       const struct bind *bind)
{
    const char *danger = host_danger(bind->source);
    if (danger) {
        lint_report(lint, bind->node, "this mount opens the sandbox to %s", danger);
        return;
    }
    const struct contents *held = map_get(contents, bind->source);
    for (size_t i = 0; held && i < COUNT_OF(held->folders); i++) {
        const struct folder *folder = &held->folders[i];
        bool is_own = !folder->is_state && str_eq(folder->path, agent->manifest.workspace);
        if (!folder->agent || is_own)
            continue;
        struct diag *diag = lint_report(
            lint, bind->node, "this mount opens the sandbox of %s to the %s of %s",
            lint_agent_name(lint, agent->number), folder->is_state ? "state" : "workspace",
            lint_agent_name(lint, folder->agent->number));
        lint_also(lint, diag, folder->node, "that folder comes from here");
    }
}

void lint_unsafe_mount(struct lint *lint)
{
    AUTO(map_release) struct map contents = {0};
    if (!lint_find(lint, "@scope.sandbox.docker.binds").count)
        return;
    VEC_EACH (agent, &lint->program->agents) {
        note_contents(lint, &contents, folder_of(lint, *agent, false));
        note_contents(lint, &contents, folder_of(lint, *agent, true));
    }
    VEC_EACH (agent, &lint->program->agents) {
        struct binds binds = folders_binds(lint, *agent);
        VEC_EACH (bind, &binds)
            check_bind(lint, &contents, *agent, bind);
    }
}
