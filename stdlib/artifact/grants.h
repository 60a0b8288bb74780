/* What an agent's tools may reach, and the work that it does unasked. Paths are written as
 * manifest.h says. */
#ifndef OCL_ARTIFACT_GRANTS_H
#define OCL_ARTIFACT_GRANTS_H

#include "stdlib/artifact/schedule.h"
#include "stdlib/artifact/secret.h"

/* A script that is offered as a tool. */
struct script_skill {
    struct str name;
    struct str description;
    struct str script;
    struct str parameters; /* a JSON Schema */
    struct named_secrets env;
    bool network;
    uint32_t timeout_ms;
};

/* Where to look for SKILL.md folders, and which of them to take. */
struct skill_search {
    struct strs folders; /* the first skill of a name wins */
    bool only_listed;
    struct strs listed;
    struct strs disabled;
};

struct web_access {
    struct strs private_hosts; /* that the web tools may reach */
    struct str search_provider;
    struct str search_key; /* a secret */
    struct guarded_url search_base;
    struct str browser_path; /* empty to look on PATH */
};

struct github_access {
    struct str token; /* a secret that only the gateway gets */
    bool write;
    struct guarded_url api_root;
};

/* Patterns in which "*" is any run of characters. Deny wins; an empty allow list admits all. */
struct tool_filter {
    struct strs allow;
    struct strs deny;
};

/* Whether text fits such a pattern. */
bool glob_matches(struct str pattern, struct str text);

/* A server's tools are called "<name>__<tool>". Since only the server knows them, any list of tools
 * has "<name>__*" for them all, and each must then pass every filter, by its folded full name. */
#define MCP_TOOLS_SUFFIX "__*"

struct mcp_server {
    struct str name;
    struct str command; /* empty for a server that is reached over HTTP */
    struct strs args;   /* secrets, since arguments often carry a key */
    struct str cwd;
    struct named_secrets env;
    struct guarded_url url;
    struct named_secrets headers;
    uint32_t timeout_ms;
    VEC(struct tool_filter) filters;
};

struct memory_grant {
    struct str name; /* of a shared namespace */
    bool write;
};

struct embeddings {
    struct str provider; /* empty to search by keyword alone */
    struct str model;
    struct guarded_url base; /* POST <base>/embeddings */
    struct str key;          /* a secret */
    bool key_optional;
    struct named_secrets headers;
};

struct memory_access {
    VEC(struct memory_grant) shared;
    struct embeddings embeddings;
};

struct cron_target {
    struct str channel; /* empty if the result goes nowhere */
    struct str account;
    struct str to;
    bool direct; /* it is known to be a chat with one person */
};

struct cron_job {
    struct str name;
    struct str schedule; /* as written */
    struct schedule compiled;
    struct str timezone; /* empty for the host's */
    struct str prompt;
    struct cron_target deliver;
    bool is_heartbeat;
};

extern const struct record script_skill_record;
extern const struct record skill_search_record;
extern const struct record web_access_record;
extern const struct record github_access_record;
extern const struct record mcp_server_record;
extern const struct record memory_access_record;
extern const struct record cron_job_record;

#endif
