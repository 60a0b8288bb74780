/* Telegram's Bot API: what the files of its adapter share. */
#ifndef OCL_CHANNELS_TELEGRAM_TELEGRAM_H
#define OCL_CHANNELS_TELEGRAM_TELEGRAM_H

#include "engine/channels/account.h"
#include "stdlib/base/json_reader.h"

#define TELEGRAM_TOPIC ":topic:"
#define TELEGRAM_GENERAL_TOPIC "1"

struct telegram_bot {
    int64_t id; /* 0 until getMe has answered */
    struct str username;
};

/* Starts a call of this method, and opens the JSON object of its parameters. */
void telegram_begin(const struct account *account, const char *method, struct api_request *request);

/* The wait that an error answer asks for, or 0. */
int64_t telegram_stated_wait_ms(struct http_call *call, struct json_object *body);

/* False if the update holds no message for an agent. The result borrows from the update. */
bool telegram_read_update(const struct telegram_bot *bot, struct json_object *update,
                          struct arena *arena, struct inbound *message);

bool telegram_prepare(struct account *account, struct error *error);
void telegram_start(struct account *account);
void telegram_on_held(struct account *account);
void telegram_stop(struct account *account);
bool telegram_take_webhook(struct account *account, struct http_request *http);

extern const struct markup telegram_markup;

#endif
