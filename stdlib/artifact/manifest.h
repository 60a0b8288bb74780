/* An agent's manifest: all that its worker has, with every default already merged.
 *
 * A path starts with "/", "~/", PATH_STATE_PREFIX for the engine's state folder, or "./" or "../"
 * for the artifact's folder. The engine resolves them when it starts. */
#ifndef OCL_ARTIFACT_MANIFEST_H
#define OCL_ARTIFACT_MANIFEST_H

#include "stdlib/artifact/affinity.h"
#include "stdlib/artifact/grants.h"
#include "stdlib/artifact/model.h"
#include "stdlib/artifact/sandbox.h"
#include "stdlib/artifact/team.h"

#define PATH_STATE_PREFIX "$STATE/"

enum store_kind { STORE_SQLITE, STORE_FILE, STORE_REDIS };

extern const char *const store_names[];

struct store_choice {
    enum store_kind kind;
    struct guarded_url redis;
    struct str cluster_prefix; /* set if that is the Redis of the cluster */
    /* For how long an idle session is kept, and how many are; 0 is no limit. */
    uint32_t keep_seconds;
    uint32_t one_off_seconds;
    uint32_t max_sessions;
};

struct prompt_file {
    struct str name; /* in the workspace */
    uint32_t max_chars;
    bool is_private; /* kept from guests and from rooms */
};

struct prompt {
    struct str text; /* opens the system prompt */
    VEC(struct prompt_file) files;
    uint32_t max_total_chars; /* of the files together */
};

/* What an agent's built-in tools rely on, in any of its sessions. */
struct tool_needs {
    bool shell;
    bool browser;
    bool memory_index;
};

struct manifest {
    struct str id;
    VEC(struct model) models; /* the primary, then its fallbacks */
    struct prompt prompt;
    struct str timezone; /* of its users; empty for that of the host */
    struct str workspace;
    struct str state_dir;
    struct store_choice session_store;
    struct strs reset_commands; /* messages that start a fresh conversation */
    struct strs tools;          /* in any session but the main one */
    struct strs main_tools;
    struct tool_needs needs;
    VEC(struct script_skill) skills;
    struct skill_search skill_search;
    struct sandbox sandbox;
    struct web_access web;
    struct github_access github;
    VEC(struct mcp_server) mcp_servers;
    struct memory_access memory;
    struct teamwork teamwork;
    bool compacts; /* a history that outgrows the window is summarised */
    VEC(struct cron_job) cron;
    uint64_t daily_tokens; /* 0 for no cap */
    struct affinity affinity;
    uint32_t turn_timeout_ms;
    uint32_t concurrent_turns;
    struct strs secrets; /* those that the worker is given, and no others */
};

extern const struct record manifest_record;

#endif
