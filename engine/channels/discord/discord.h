/* Discord's API, version 10: what the files of its adapter share. */
#ifndef OCL_CHANNELS_DISCORD_DISCORD_H
#define OCL_CHANNELS_DISCORD_DISCORD_H

#include "engine/channels/discord/session.h"
#include "engine/channels/events/directory.h"
#include "stdlib/base/json_reader.h"

/* An account's state while it receives. */
struct discord {
    struct account *account;
    struct dialer dialer;
    struct feed *feed;
    struct directory *channels;
    struct directory *own_roles; /* by server; the name is the id of the role made for the bot */
    struct discord_session session;

    struct websocket *socket;
    struct timer heartbeat;
    int64_t heartbeat_ms;
    bool beat_unanswered;
    unsigned resumes; /* tried since the last one that worked */
    int64_t next_identify_ms;
};

/* Addresses a request to a path below the API's root. */
void discord_begin(const struct account *account, struct api_request *request, const char *format,
                   ...) PRINTF_LIKE(3);

/* Whether the text can be one of Discord's ids. */
bool discord_is_id(struct str text);

/* The wait that an answer asks for, or 0. */
int64_t discord_stated_wait_ms(struct http_call *call, struct json_object *body);
/* Whether a request that got this status may succeed later. */
bool discord_may_retry(long status, struct json_object *body);

bool discord_prepare(struct account *account, struct error *error);
void discord_start(struct account *account);
void discord_stop(struct account *account);

/* Reads the data of a MESSAGE_CREATE. */
feed_reader discord_read_message;

extern const struct directory_source discord_channel_source;
extern const struct directory_source discord_role_source;
/* Keeps what any other event tells of channels, threads and roles. */
void discord_learn(struct discord *discord, struct str type, struct json_object *data);

#endif
