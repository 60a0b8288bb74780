#include "engine/gateway/services/team/lineage.h"

#include "stdlib/base/random.h"

#include <ctype.h>

enum { SUBAGENT_ID_BYTES = 8 };

static struct str audience_of(const struct turn_request *turn)
{
    if (!turn->trusted)
        return STR(".guest");
    return turn->to_room ? STR(".room") : STR(".private");
}

static struct str derive(struct arena *arena, struct str agent, struct str name,
                         const struct turn_request *asking)
{
    return arena_printf(arena, "agent:%.*s:%s%s:from:%.*s", STR_ARG(agent), name.ptr,
                        audience_of(asking).ptr, STR_ARG(asking->session));
}

struct str lineage_peer(struct arena *arena, struct str agent, const struct turn_request *asking)
{
    return derive(arena, agent, STR("Peer"), asking);
}

struct str lineage_subagent(struct arena *arena, struct str agent,
                            const struct turn_request *asking)
{
    struct str name = arena_printf(arena, "Subagent.%s", random_hex(arena, SUBAGENT_ID_BYTES).ptr);
    return derive(arena, agent, name, asking);
}

static bool take_agent(struct str *session, struct str *agent)
{
    return str_consume(session, STR("agent:")) && str_cut(*session, ':', agent, session);
}

struct str lineage_agent(struct str session)
{
    struct str agent;
    return take_agent(&session, &agent) ? agent : STR("");
}

/* If *session was derived for this audience, makes it the session that asked. */
static bool step_back(struct str *session, struct str audience)
{
    struct str rest = *session;
    struct str agent;
    struct str name;
    bool derived = take_agent(&rest, &agent) && str_cut(rest, ':', &name, &rest) && name.len &&
                   isupper((unsigned char)name.ptr[0]) && str_ends_with(name, audience) &&
                   str_consume(&rest, STR("from:"));
    if (derived)
        *session = rest;
    return derived;
}

struct str lineage_origin(struct str session)
{
    while (step_back(&session, STR("")))
        continue;
    return session;
}

bool lineage_is_main(struct str session, struct str agent)
{
    struct str owner;
    return take_agent(&session, &owner) && str_eq(owner, agent) && str_is(session, "main");
}

bool lineage_serves(struct str session, const struct turn_request *turn)
{
    while (step_back(&session, audience_of(turn))) {
        if (str_eq(session, turn->session))
            return true;
    }
    return false;
}
