/* What holds where a config says nothing. */
#ifndef OCL_PRELUDE_DEFAULTS_H
#define OCL_PRELUDE_DEFAULTS_H

#include "stdlib/artifact/manifest.h"
#include "stdlib/artifact/table.h"

#define DEFAULT_PROVIDER "openai"
#define DEFAULT_MODEL "gpt-6-astra"
#define DEFAULT_GITHUB_API "https://api.github.com"
#define DEFAULT_GITHUB_VARIABLES "GITHUB_TOKEN GH_TOKEN"

enum {
    DEFAULT_PORT = 18789,
    DEFAULT_PROMPT_FILE_CHARS = 20000,
    DEFAULT_PROMPT_TOTAL_CHARS = 60000,
    DEFAULT_SKILL_TIMEOUT_MS = 30000,
    DEFAULT_MCP_TIMEOUT_MS = 60000,
    DEFAULT_RESET_HOUR = 4,
    DEFAULT_SPAWN_DEPTH = 5,
    DEFAULT_SECRET_TIMEOUT_MS = 5000,
};

/* A sandbox, before the config's own settings. */
struct sandbox_profile {
    enum sandbox_mode mode;
    enum sandbox_runtime runtime;
    enum workspace_access workspace_access;
    const char *image;
};

/* Where the two targets differ. */
struct target_defaults {
    enum dm_scope dm_scope;
    struct sandbox_profile unasked; /* when sandbox.mode is not set */
    struct sandbox_profile asked;
    const char *own_workspace;    /* of the sole or default agent; NULL to treat it as any other */
    const char *workspace_prefix; /* an agent's id follows */
    const char *state_prefix;
    const char *state_suffix;
};

extern const struct target_defaults engine_defaults;
extern const struct target_defaults openclaw_defaults;

extern const struct sandbox_limits default_sandbox_limits;
extern const struct docker_settings default_docker;

/* These end in an item with no name. A prompt file's max_chars is 0 unless it has a lower cap. */
extern const struct prompt_file default_prompt_files[];
extern const struct str default_reset_commands[];
extern const struct str workspace_skill_folders[];
extern const struct str common_skill_folders[];

struct search_provider {
    const char *name;
    const char *key_variables;
    const char *base;
    const char *base_variable;
};

extern const struct search_provider search_providers[];

#endif
