/* A gateway session, as far as a resume needs it. It outlasts a restart, so that Discord replays
 * what was said while the engine was down. */
#ifndef OCL_CHANNELS_DISCORD_SESSION_H
#define OCL_CHANNELS_DISCORD_SESSION_H

#include "engine/channels/events/feed.h"

struct discord_session {
    struct arena arena;
    struct str id; /* empty if there is none to resume */
    struct str resume_url;
    struct str bot;   /* its user id, which stays when the session ends */
    int64_t received; /* the highest sequence number */
    /* Each session counts from 1, so a position in the feed is this plus a sequence number. */
    int64_t origin;
};

/* Leaves the session empty unless the note was saved for the account's present token and server. */
void discord_session_load(struct discord_session *session, struct account *account);
void discord_session_release(struct discord_session *session);

/* Takes the data of a READY event. */
void discord_session_begin(struct discord_session *session, struct json_object *ready);
void discord_session_end(struct discord_session *session);

/* The sequence number up to which every message is safe. No later one is ever told to Discord. */
int64_t discord_session_safe(const struct discord_session *session, const struct feed *feed);

/* Does nothing if the note is up to date. */
void discord_session_save(const struct discord_session *session, struct account *account,
                          const struct feed *feed);

#endif
