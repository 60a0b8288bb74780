#include "engine/channels/discord/session.h"

#include "stdlib/base/hash.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

enum { NOTE_VERSION = 1, READY_SEQUENCE = 1 };

/* A resume sends the token to the note's URL, so a note must not pass to another bot or server. */
static int64_t owner_of(const struct account *account)
{
    uint64_t server = hash_str(account->settings.api_root, 0);
    return (int64_t)(hash_str(account_secret(account, "token"), server) >> 1);
}

/* The note has the members of a READY event that matter. */
void discord_session_begin(struct discord_session *session, struct json_object *ready)
{
    struct arena *arena = &session->arena;
    arena_release(arena);
    session->id = arena_copy(arena, json_get_str(ready, "session_id"));
    session->resume_url = arena_copy(arena, json_get_str(ready, "resume_gateway_url"));
    session->bot = arena_copy(arena, json_get_str(json_get(ready, "user"), "id"));
    session->received = READY_SEQUENCE;
}

void discord_session_end(struct discord_session *session)
{
    session->id = STR("");
    session->origin += session->received;
    session->received = 0;
}

void discord_session_load(struct discord_session *session, struct account *account)
{
    struct error no_note;
    AUTO(json_release)
    struct json_object *note = json_parse(account_load(account), &no_note);
    if (json_get_int(note, "version", 0) != NOTE_VERSION ||
        json_get_int(note, "owner", -1) != owner_of(account))
        return;
    discord_session_begin(session, note);
    session->received = json_get_int(note, "sequence", READY_SEQUENCE);
}

void discord_session_release(struct discord_session *session)
{
    arena_release(&session->arena);
}

int64_t discord_session_safe(const struct discord_session *session, const struct feed *feed)
{
    int64_t oldest = feed_oldest_position(feed);
    if (!oldest)
        return session->received;
    int64_t safe = oldest - session->origin - 1;
    return safe > READY_SEQUENCE ? safe : READY_SEQUENCE;
}

void discord_session_save(const struct discord_session *session, struct account *account,
                          const struct feed *feed)
{
    if (!session->id.len)
        return;
    AUTO(buf_release) struct buf note = {0};
    json_open_object(&note, NULL);
    json_put_int(&note, "version", NOTE_VERSION);
    json_put_int(&note, "owner", owner_of(account));
    json_put_int(&note, "sequence", discord_session_safe(session, feed));
    json_put_str(&note, "session_id", session->id);
    json_put_str(&note, "resume_gateway_url", session->resume_url);
    json_open_object(&note, "user");
    json_put_str(&note, "id", session->bot);
    json_close_object(&note);
    json_close_object(&note);
    account_save(account, buf_str(&note));
}
