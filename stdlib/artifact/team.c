#include "stdlib/artifact/team.h"

#include "stdlib/artifact/manifest.h"

const char *const visibility_names[] = {"self", "tree", "agent", "all", NULL};

RECORD(team, FIELD(team, paired), FIELD(team, spawnable), FIELD(team, spawn_depth));
RECORD(teamwork, FIELD(teamwork, paired), FIELD_ENUM(teamwork, visibility, visibility_names),
       FIELD(teamwork, has_spawn_list), FIELD(teamwork, spawnable));

bool team_has_tool(const struct manifest *agent, const char *tool)
{
    return strs_contain(&agent->tools, str_from(tool)) ||
           strs_contain(&agent->main_tools, str_from(tool));
}

bool team_is_open_to(const struct manifest *agent)
{
    return agent->teamwork.paired && agent->teamwork.visibility == VISIBILITY_ALL;
}

bool team_may_send(const struct manifest *from, const struct manifest *to)
{
    return str_eq(from->id, to->id) ? from->teamwork.visibility != VISIBILITY_SELF
                                    : team_is_open_to(from) && to->teamwork.paired;
}

const struct strs *team_spawn_list(const struct team *team, const struct manifest *agent)
{
    return agent->teamwork.has_spawn_list ? &agent->teamwork.spawnable : &team->spawnable;
}

bool team_may_spawn(const struct team *team, const struct manifest *from, struct str to)
{
    const struct strs *list = team_spawn_list(team, from);
    return str_eq(from->id, to) || strs_contain(list, STR(TEAM_ANYONE)) || strs_contain(list, to);
}

bool team_denies_subagent(const struct team *team, unsigned depth, struct str tool)
{
    return str_is(tool, "message") || str_is(tool, "sessions_send") ||
           (depth >= team->spawn_depth && str_starts_with(tool, STR("sessions_")));
}
