#include "engine/gateway/runtime/survey.h"

#include "engine/gateway/runtime/programs.h"
#include "engine/os/paths.h"
#include "stdlib/artifact/zone.h"
#include "stdlib/base/file.h"

#include <dirent.h>
#include <stdlib.h>

#define DEFAULT_DOCKER_HOST "unix:///var/run/docker.sock"

struct surveyor {
    struct survey *survey;
    struct arena *arena;
    struct guards *found;
};

struct str survey_locate(const struct survey *survey, struct arena *arena, struct str path)
{
    return path_canonical(arena, roots_resolve(survey->roots, arena, path), &survey->writable);
}

static struct str locate_freely(const struct surveyor *surveyor, struct str path)
{
    struct str absolute = roots_resolve(surveyor->survey->roots, surveyor->arena, path);
    return path_canonical(surveyor->arena, absolute, &(struct strs){0});
}

static struct str docker_host(const struct survey *survey)
{
    return str_or(vault_variable(survey->vault, STR("DOCKER_HOST")), STR(DEFAULT_DOCKER_HOST));
}

static struct str add_guard(const struct surveyor *surveyor, struct str path, enum guard_kind kind)
{
    *VEC_PUSH(surveyor->arena, surveyor->found) = (struct guard){path, kind};
    return path;
}

/* If it is a link, both the link and the file behind it are guarded. */
static void guard_file(const struct surveyor *surveyor, struct str path, enum guard_kind kind)
{
    struct str absolute = roots_resolve(surveyor->survey->roots, surveyor->arena, path);
    struct str folder = survey_locate(surveyor->survey, surveyor->arena, path_folder(absolute));
    struct str name =
        add_guard(surveyor, path_join(surveyor->arena, folder, path_name(absolute)), kind);
    struct str file = locate_freely(surveyor, name);
    if (!str_eq(file, name))
        add_guard(surveyor, file, kind);
}

static struct str guard_folder(const struct surveyor *surveyor, struct str path)
{
    return add_guard(surveyor, survey_locate(surveyor->survey, surveyor->arena, path),
                     GUARD_FOLDER);
}

/* The artifact does not name a config that has one of the usual names. */
static void guard_config(const struct surveyor *surveyor, const struct settings *settings)
{
    guard_file(surveyor, STR("./openclaw.json"), GUARD_FILE);
    VEC_EACH (file, &settings->config_files)
        guard_file(surveyor, *file, GUARD_FILE);
    struct str named = vault_variable(surveyor->survey->vault, STR(CONFIG_VARIABLE));
    if (named.len) {
        guard_file(surveyor, named, GUARD_FILE);
        guard_file(surveyor, path_name(named), GUARD_FILE); /* the folder may have moved */
    }
    DIR *folder = opendir(surveyor->survey->roots->artifact.ptr);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (str_ends_with(str_from(entry->d_name), STR(".json5")))
            guard_file(surveyor, str_from(entry->d_name), GUARD_FILE);
    }
    closedir(folder);
}

static void guard_engine(const struct surveyor *surveyor, const struct settings *settings,
                         const char *artifact_path)
{
    struct survey *survey = surveyor->survey;
    strs_push(surveyor->arena, &survey->states, guard_folder(surveyor, survey->roots->state));
    guard_file(surveyor, path_name(str_from(artifact_path)), GUARD_FILE);
    guard_file(surveyor, STR("./.env"), GUARD_RESERVED);
    guard_config(surveyor, settings);
    guard_file(surveyor, STR("~/.openclaw"), GUARD_FILE);
    add_guard(surveyor, locate_freely(surveyor, survey->roots->home), GUARD_FILE);
    add_guard(surveyor, locate_freely(surveyor, STR("/proc/self/exe")), GUARD_READ_ONLY);
    VEC_EACH (ref, &settings->secrets) {
        if (ref->path.len)
            guard_file(surveyor, ref->path, GUARD_FILE);
    }
    struct str socket = docker_host(survey);
    if (str_consume(&socket, STR("unix://")))
        guard_file(surveyor, socket, GUARD_FILE);
}

static void note_writable(const struct surveyor *surveyor, const struct manifest *manifest)
{
    struct strs *writable = &surveyor->survey->writable;
    strs_push(surveyor->arena, writable, locate_freely(surveyor, manifest->workspace));
    VEC_EACH (mount, &manifest->sandbox.mounts) {
        if (!mount->read_only)
            strs_push(surveyor->arena, writable, locate_freely(surveyor, mount->source));
    }
}

static void guard_folders(const struct surveyor *surveyor, const struct manifest *manifest)
{
    guard_folder(surveyor, manifest->workspace);
    strs_push(surveyor->arena, &surveyor->survey->states,
              guard_folder(surveyor, manifest->state_dir));
    struct str shared = manifest->affinity.shared_files;
    if (shared.len && !surveyor->survey->shared_files.len) {
        surveyor->survey->shared_files = guard_folder(surveyor, shared);
        strs_push(surveyor->arena, &surveyor->survey->states, surveyor->survey->shared_files);
    }
}

static void guard_code(const struct surveyor *surveyor, const struct manifest *manifest)
{
    VEC_EACH (skill, &manifest->skills) {
        struct str script = survey_locate(surveyor->survey, surveyor->arena, skill->script);
        add_guard(surveyor, programs_code_root(surveyor->survey, surveyor->arena, script),
                  GUARD_READ_ONLY);
        if (skill->env.count)
            add_guard(surveyor, survey_locate(surveyor->survey, surveyor->arena, STR("." MODULES)),
                      GUARD_READ_ONLY);
    }
}

static void each_agent(const struct surveyor *surveyor, const struct artifact *artifact,
                       void (*visit)(const struct surveyor *, const struct manifest *))
{
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++) {
        AUTO(arena_release) struct arena arena = {0};
        visit(surveyor, artifact_manifest(artifact, agent, &arena));
    }
}

static void publish_guards(const struct surveyor *surveyor)
{
    VEC_EACH (guard, surveyor->found)
        *VEC_PUSH(surveyor->arena, &surveyor->survey->guards) = *guard;
    surveyor->found->count = 0;
    guards_sort(&surveyor->survey->guards);
}

struct survey *survey_make(const struct deployment *deployment, const struct roots *roots,
                           const char *artifact_path, struct arena *arena)
{
    struct guards found = {0};
    struct surveyor surveyor = {ARENA_NEW(arena, struct survey), arena, &found};
    *surveyor.survey = (struct survey){.vault = deployment->vault, .roots = roots};
    each_agent(&surveyor, deployment->artifact, note_writable);
    paths_sort(&surveyor.survey->writable);
    guard_engine(&surveyor, deployment->settings, artifact_path);
    each_agent(&surveyor, deployment->artifact, guard_folders);
    /* How much of a script's folder counts as code depends on the guards so far. */
    publish_guards(&surveyor);
    each_agent(&surveyor, deployment->artifact, guard_code);
    publish_guards(&surveyor);
    return surveyor.survey;
}

static void add_sources(struct arena *arena, struct strs *sources, const struct mounts *mounts)
{
    VEC_EACH (mount, mounts)
        strs_push(arena, sources, mount->source);
}

static void select_guards(const struct survey *survey, struct arena *arena, struct layout *layout)
{
    struct strs sources = {0};
    strs_push(arena, &sources, layout->workspace);
    strs_push(arena, &sources, layout->state_dir);
    VEC_EACH (folder, &layout->skill_folders)
        strs_push(arena, &sources, *folder);
    add_sources(arena, &sources, &layout->system);
    add_sources(arena, &sources, &layout->mounts);
    add_sources(arena, &sources, &layout->browser.needs);
    VEC_EACH (skill, &layout->skills)
        add_sources(arena, &sources, &skill->needs);
    VEC_EACH (server, &layout->servers)
        add_sources(arena, &sources, &server->needs);

    VEC_EACH (source, &sources) {
        struct guards inside = guards_inside(&survey->guards, *source);
        VEC_EACH (guard, &inside)
            *VEC_PUSH(arena, &layout->guards) = *guard;
    }
    guards_sort(&layout->guards);
}

/* A guard cannot hide the very folder that is shown. */
static void refuse_state(const struct survey *survey, struct arena *arena, struct str folder,
                         struct layout *layout)
{
    if (strs_contain(&survey->states, folder))
        layout->problem = arena_printf(
            arena, "%s holds the engine's state, so it cannot be a workspace or a mount as well",
            folder.ptr);
}

static struct str locate_files(const struct survey *survey, const struct manifest *manifest,
                               struct arena *arena)
{
    return survey->shared_files.len
               ? arena_printf(arena, "%s/agents/%s", survey->shared_files.ptr, manifest->id.ptr)
               : survey_locate(survey, arena, manifest->state_dir);
}

static void locate_folders(const struct survey *survey, const struct manifest *manifest,
                           struct arena *arena, struct layout *layout)
{
    const struct sandbox *sandbox = &manifest->sandbox;
    layout->workspace = survey_locate(survey, arena, manifest->workspace);
    layout->state_dir = survey_locate(survey, arena, manifest->state_dir);
    layout->state_root = survey->states.items[0];
    layout->files = locate_files(survey, manifest, arena);
    struct str common = str_or(survey->shared_files, layout->state_root);
    if (sandbox->shared.len)
        layout->shared = arena_printf(arena, "%s/" SANDBOXES_FOLDER "/%s", common.ptr,
                                      digest_name(arena, sandbox->shared).ptr);
    layout->scratch = path_join(arena, sandbox->scope == SANDBOX_SHARED ? common : layout->files,
                                STR(SCRATCH_FOLDER));
    VEC_EACH (folder, &manifest->skill_search.folders)
        strs_push(arena, &layout->skill_folders, survey_locate(survey, arena, *folder));
    refuse_state(survey, arena, layout->workspace, layout);
    VEC_EACH (mount, &sandbox->mounts) {
        struct str source = survey_locate(survey, arena, mount->source);
        *VEC_PUSH(arena, &layout->mounts) = (struct mount){source, mount->target, mount->read_only};
        refuse_state(survey, arena, source, layout);
    }
}

struct layout survey_layout(const struct survey *survey, const struct manifest *manifest,
                            struct arena *arena)
{
    struct layout layout = {
        .search_path = str_or(vault_variable(survey->vault, STR("PATH")), STR(SANDBOX_PATH)),
        .docker_host = docker_host(survey),
        .zone = str_or(manifest->timezone, vault_variable(survey->vault, STR("TZ"))),
    };
    str_consume(&layout.zone, STR(":"));
    layout.zone_rule = zone_rule(arena, layout.zone);
    locate_folders(survey, manifest, arena, &layout);
    programs_find(survey, manifest, arena, &layout);
    select_guards(survey, arena, &layout);
    return layout;
}

struct placement survey_placement(const struct survey *survey, const struct manifest *manifest,
                                  struct arena *arena)
{
    return (struct placement){
        survey_locate(survey, arena, survey->roots->state),
        manifest->id,
        manifest->session_store.kind,
        survey_locate(survey, arena, manifest->state_dir),
        vault_url(survey->vault, &manifest->session_store.redis),
        manifest->session_store.cluster_prefix,
        locate_files(survey, manifest, arena),
        arena_copy(arena, survey->shared_files.len ? path_folder(survey->shared_files) : STR(""))};
}
