#include "engine/cli/admin/person.h"

#include "engine/gateway/services/team/lineage.h"
#include "stdlib/artifact/access.h"
#include "stdlib/artifact/router.h"
#include "stdlib/artifact/session_key.h"
#include "stdlib/base/unicode.h"

#define API_CHANNEL "openai-user"
#define THREAD ":thread:"

static struct str link_of(const struct artifact *artifact, struct str channel, struct str id)
{
    bool fits = channel.len <= ROUTE_FIELD_MAX && id.len <= ROUTE_FIELD_MAX;
    return fits ? session_key_link(artifact, channel, id) : STR("");
}

struct person person_make(const struct artifact *artifact, struct str channel, struct str id,
                          struct arena *arena)
{
    struct person person = {artifact, unicode_fold(arena, channel), .id = unicode_fold(arena, id)};
    person.link = arena_copy(arena, link_of(artifact, person.channel, person.id));
    return person;
}

bool person_is(const struct person *person, struct str channel, struct str id)
{
    AUTO(arena_release) struct arena arena = {0};
    struct person other = person_make(person->artifact, channel, id, &arena);
    return person->link.len
               ? str_eq(other.link, person->link)
               : str_eq(other.channel, person->channel) && str_eq(other.id, person->id);
}

static struct str take_part(struct str *key)
{
    struct str part;
    str_cut(*key, ':', &part, key);
    return part;
}

static struct str without_thread(struct str peer)
{
    const char *thread = str_find(peer, STR(THREAD));
    return (struct str){peer.ptr, thread ? (size_t)(thread - peer.ptr) : peer.len};
}

/* After "agent:ID:", a direct chat's key is [CHANNEL:[ACCOUNT:]]direct:PEER. */
static bool is_direct_chat(const struct person *person, struct str session)
{
    take_part(&session);
    take_part(&session);
    if (str_consume(&session, STR(API_CHANNEL ":")))
        return person_is(person, STR(API_CHANNEL), session);
    if (str_consume(&session, STR("main" THREAD)))
        return person_is(person, STR(WEBCHAT_CHANNEL), session);
    struct str channel = person->channel;
    if (!str_starts_with(session, STR("direct:"))) {
        channel = take_part(&session);
        if (str_starts_with(session, STR("group:")) || str_starts_with(session, STR("channel:")))
            return false;
        if (!str_starts_with(session, STR("direct:")))
            take_part(&session);
    }
    if (!str_consume(&session, STR("direct:")))
        return false;
    struct str peer = without_thread(session);
    return (person->link.len && str_eq(peer, person->link)) || person_is(person, channel, peer);
}

bool person_owns_session(const struct person *person, struct str session)
{
    return is_direct_chat(person, lineage_origin(session));
}

void person_add_usual_sessions(const struct person *person, struct str agent, struct arena *arena,
                               struct strs *sessions)
{
    const char *peer = str_or(person->link, person->id).ptr;
    const char *channel = person->channel.ptr;
    strs_push(arena, sessions, arena_printf(arena, "agent:%s:direct:%s", agent.ptr, peer));
    strs_push(arena, sessions,
              arena_printf(arena, "agent:%s:%s:direct:%s", agent.ptr, channel, peer));
    strs_push(arena, sessions,
              arena_printf(arena, "agent:%s:%s:default:direct:%s", agent.ptr, channel, peer));
    if (str_is(person->channel, API_CHANNEL))
        strs_push(arena, sessions,
                  arena_printf(arena, "agent:%s:%s:%s", agent.ptr, channel, person->id.ptr));
}
