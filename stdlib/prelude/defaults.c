#include "stdlib/prelude/defaults.h"

const struct target_defaults engine_defaults = {
    .dm_scope = DM_SCOPE_ACCOUNT_CHANNEL_PEER,
    .unasked = {SANDBOX_ALL, RUNTIME_BUBBLEWRAP, WORKSPACE_READ_WRITE, "debian:bookworm-slim"},
    .asked = {SANDBOX_ALL, RUNTIME_BUBBLEWRAP, WORKSPACE_NONE, "debian:bookworm-slim"},
    .workspace_prefix = PATH_STATE_PREFIX "workspaces/",
    .state_prefix = PATH_STATE_PREFIX "agents/",
    .state_suffix = "",
};

const struct target_defaults openclaw_defaults = {
    .dm_scope = DM_SCOPE_MAIN,
    .unasked = {SANDBOX_OFF, RUNTIME_DOCKER, WORKSPACE_NONE, "openclaw-sandbox:bookworm-slim"},
    .asked = {SANDBOX_ALL, RUNTIME_DOCKER, WORKSPACE_NONE, "openclaw-sandbox:bookworm-slim"},
    .own_workspace = "~/.openclaw/workspace",
    .workspace_prefix = "~/.openclaw/workspace-",
    .state_prefix = "~/.openclaw/agents/",
    .state_suffix = "/agent",
};

const struct sandbox_limits default_sandbox_limits = {
    .timeout_ms = 120000,
    .output_bytes = 256 * KIB,
    .memory_bytes = 2048 * (uint64_t)MIB,
    .processes = 256,
};

static struct str default_tmpfs[] = {STR_INIT("/tmp"), STR_INIT("/var/tmp"), STR_INIT("/run")};
static struct str default_cap_drop[] = {STR_INIT("ALL")};

const struct docker_settings default_docker = {
    .workdir = STR_INIT("/workspace"),
    .read_only_root = true,
    .tmpfs = {default_tmpfs, COUNT_OF(default_tmpfs), 0},
    .cap_drop = {default_cap_drop, COUNT_OF(default_cap_drop), 0},
    .idle_hours = 24,
    .max_age_days = 7,
};

const struct prompt_file default_prompt_files[] = {
    {STR_INIT("AGENTS.md"), 0, false},
    {STR_INIT("SOUL.md"), 0, false},
    {STR_INIT("IDENTITY.md"), 0, false},
    {STR_INIT("USER.md"), 4000, true},
    {STR_INIT("BOOTSTRAP.md"), 0, false},
    {STR_INIT("MEMORY.md"), 0, true},
    {{0}, 0, false},
};

const struct str default_reset_commands[] = {STR_INIT("/new"), STR_INIT("/reset"), {0}};
const struct str workspace_skill_folders[] = {STR_INIT("skills"), STR_INIT(".agents/skills"), {0}};
const struct str common_skill_folders[] = {
    STR_INIT("~/.agents/skills"), STR_INIT(PATH_STATE_PREFIX "skills"), {0}};

/* The first serves when none is chosen. */
const struct search_provider search_providers[] = {
    {"brave", "BRAVE_API_KEY", "https://api.search.brave.com", ""},
    {"searxng", "", "", "SEARXNG_BASE_URL"},
    {0},
};
