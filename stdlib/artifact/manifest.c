#include "stdlib/artifact/manifest.h"

const char *const store_names[] = {"sqlite", "file", "redis", NULL};

RECORD(store_choice, FIELD_ENUM(store_choice, kind, store_names),
       FIELD_RECORD(store_choice, redis, guarded_url), FIELD(store_choice, cluster_prefix),
       FIELD(store_choice, keep_seconds), FIELD(store_choice, one_off_seconds),
       FIELD(store_choice, max_sessions));
RECORD(prompt_file, FIELD(prompt_file, name), FIELD(prompt_file, max_chars),
       FIELD(prompt_file, is_private));
RECORD(prompt, FIELD(prompt, text), FIELD_LIST(prompt, files, prompt_file),
       FIELD(prompt, max_total_chars));
RECORD(tool_needs, FIELD(tool_needs, shell), FIELD(tool_needs, browser),
       FIELD(tool_needs, memory_index));
RECORD(manifest, FIELD(manifest, id), FIELD_LIST(manifest, models, model),
       FIELD_RECORD(manifest, prompt, prompt), FIELD(manifest, timezone),
       FIELD(manifest, workspace), FIELD(manifest, state_dir),
       FIELD_RECORD(manifest, session_store, store_choice), FIELD(manifest, reset_commands),
       FIELD(manifest, tools), FIELD(manifest, main_tools),
       FIELD_RECORD(manifest, needs, tool_needs), FIELD_LIST(manifest, skills, script_skill),
       FIELD_RECORD(manifest, skill_search, skill_search), FIELD_RECORD(manifest, sandbox, sandbox),
       FIELD_RECORD(manifest, web, web_access), FIELD_RECORD(manifest, github, github_access),
       FIELD_LIST(manifest, mcp_servers, mcp_server), FIELD_RECORD(manifest, memory, memory_access),
       FIELD_RECORD(manifest, teamwork, teamwork), FIELD(manifest, compacts),
       FIELD_LIST(manifest, cron, cron_job), FIELD(manifest, daily_tokens),
       FIELD_RECORD(manifest, affinity, affinity), FIELD(manifest, turn_timeout_ms),
       FIELD(manifest, concurrent_turns), FIELD(manifest, secrets));
