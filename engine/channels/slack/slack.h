/* Slack's Web API and Events API: what the files of its adapter share. */
#ifndef OCL_CHANNELS_SLACK_SLACK_H
#define OCL_CHANNELS_SLACK_SLACK_H

#include "engine/channels/events/directory.h"
#include "stdlib/base/json_reader.h"

/* A Socket Mode connection. An event is acknowledged on the one that brought it. */
struct slack_link {
    struct websocket *socket; /* NULL for none */
    uint64_t number;
    size_t unacknowledged;
};

/* An account's state while it receives. */
struct slack {
    struct account *account;
    struct dialer dialer;
    struct feed *feed;
    struct directory *channels;

    struct str user; /* the bot's; all four are empty until auth.test has answered */
    struct str bot;
    struct str team;
    struct str subdomain;

    struct slack_link current;
    struct slack_link retiring; /* it stays open until the current one works */
    uint64_t links_opened;
};

/* Starts a call of a method, with the secret of this key as its token. */
void slack_begin(const struct account *account, const char *token_key, const char *method,
                 struct api_request *request);

/* Both judge the answer to a call that failed. */
bool slack_blames_token(struct json_object *body);
bool slack_may_retry(struct json_object *body);

/* Calls a method that connecting needs, with the slack as context. The callback should pass its
 * arguments to slack_succeeded(), which on failure arranges the next try or turns the account off.
 */
void slack_call(struct slack *slack, const char *token_key, const char *method,
                account_answered *answered);
bool slack_succeeded(struct slack *slack, const char *token_key, struct http_call *call,
                     const struct http_result *result, struct json_object *body);

bool slack_prepare(struct account *account, struct error *error);
void slack_start(struct account *account);
void slack_stop(struct account *account);
bool slack_take_webhook(struct account *account, struct http_request *http);

void slack_open_link(struct slack *slack);
void slack_close_links(struct slack *slack);

/* Reads an event_callback. */
feed_reader slack_read_event;
extern const struct directory_source slack_channel_source;

extern const struct markup slack_markup;
/* A message's text as its writer meant it. Mentions of the user bot are taken out, and reported. */
struct str slack_read_text(struct str text, struct str bot, struct arena *arena, bool *mentioned);

#endif
