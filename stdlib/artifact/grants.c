#include "stdlib/artifact/grants.h"

RECORD(script_skill, FIELD(script_skill, name), FIELD(script_skill, description),
       FIELD(script_skill, script), FIELD(script_skill, parameters),
       FIELD_LIST(script_skill, env, named_secret), FIELD(script_skill, network),
       FIELD(script_skill, timeout_ms));
RECORD(skill_search, FIELD(skill_search, folders), FIELD(skill_search, only_listed),
       FIELD(skill_search, listed), FIELD(skill_search, disabled));

RECORD(web_access, FIELD(web_access, private_hosts), FIELD(web_access, search_provider),
       FIELD(web_access, search_key), FIELD_RECORD(web_access, search_base, guarded_url),
       FIELD(web_access, browser_path));
RECORD(github_access, FIELD(github_access, token), FIELD(github_access, write),
       FIELD_RECORD(github_access, api_root, guarded_url));

RECORD(tool_filter, FIELD(tool_filter, allow), FIELD(tool_filter, deny));
RECORD(mcp_server, FIELD(mcp_server, name), FIELD(mcp_server, command), FIELD(mcp_server, args),
       FIELD(mcp_server, cwd), FIELD_LIST(mcp_server, env, named_secret),
       FIELD_RECORD(mcp_server, url, guarded_url), FIELD_LIST(mcp_server, headers, named_secret),
       FIELD(mcp_server, timeout_ms), FIELD_LIST(mcp_server, filters, tool_filter));

RECORD(memory_grant, FIELD(memory_grant, name), FIELD(memory_grant, write));
RECORD(embeddings, FIELD(embeddings, provider), FIELD(embeddings, model),
       FIELD_RECORD(embeddings, base, guarded_url), FIELD(embeddings, key),
       FIELD(embeddings, key_optional), FIELD_LIST(embeddings, headers, named_secret));
RECORD(memory_access, FIELD_LIST(memory_access, shared, memory_grant),
       FIELD_RECORD(memory_access, embeddings, embeddings));

RECORD(cron_target, FIELD(cron_target, channel), FIELD(cron_target, account),
       FIELD(cron_target, to), FIELD(cron_target, direct));
RECORD(cron_job, FIELD(cron_job, name), FIELD(cron_job, schedule),
       FIELD_RECORD(cron_job, compiled, schedule), FIELD(cron_job, timezone),
       FIELD(cron_job, prompt), FIELD_RECORD(cron_job, deliver, cron_target),
       FIELD(cron_job, is_heartbeat));

bool glob_matches(struct str pattern, struct str text)
{
    struct str piece;
    if (!str_cut(pattern, '*', &piece, &pattern))
        return str_eq(piece, text);
    if (!str_consume(&text, piece))
        return false;
    while (str_cut(pattern, '*', &piece, &pattern)) {
        const char *found = str_find(text, piece);
        if (!found)
            return false;
        text = str_skip(text, (size_t)(found - str_ptr(text)) + piece.len);
    }
    return str_ends_with(text, piece);
}
