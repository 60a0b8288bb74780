/* Each line is an event, which the adapters of Telegram, Discord and Slack all read. A message that
 * one of them finds has a sender and a chat, is UTF-8, and can be answered and changed. */
#include "tests/fuzz/fuzz.h"

#include "engine/channels/discord/discord.h"
#include "engine/channels/slack/slack.h"
#include "engine/channels/telegram/telegram.h"
#include "stdlib/base/unicode.h"

#define API_ROOT "http://127.0.0.1/api"

/* An empty request leaves the name unknown, with no call to the service. */
static void ask_nothing(UNUSED const struct account *account, UNUSED struct str id,
                        UNUSED struct api_request *request)
{
}

static const struct directory_source offline = {.request = ask_nothing};

static struct account account_on(const struct channel *channel, void *state)
{
    struct account account = {.channel = channel, .state = state};
    account.settings.api_root = STR(API_ROOT);
    account.settings.options.links_replies = true;
    return account;
}

static void deliver(const struct account *account, struct delivery delivery)
{
    AUTO(send_exchange_release)
    struct send_exchange exchange = {.delivery = delivery, .nonce = STR("1")};
    const struct api_request *request = &exchange.request;
    account->channel->request_send(account, &exchange);
    if (!request->url.len)
        return;
    REQUIRE(str_starts_with(request->url, STR(API_ROOT "/")));
    /* A reaction is part of Discord's path, and may have dots in it. */
    REQUIRE(!str_contains(request->url, delivery.kind == DELIVERY_REACT ? STR("/..") : STR("..")));
    if (request->body.len || delivery_has_markdown(&delivery))
        fuzz_require_json(buf_str(&request->body));
}

static void answer(const struct account *account, const struct inbound *message)
{
    REQUIRE(message->sender.id.len && message->reply_to.chat.len);
    REQUIRE(utf8_valid(message->text) && utf8_valid(message->sender_name));

    for (enum delivery_kind kind = DELIVERY_POST; kind <= DELIVERY_REACT; kind++)
        deliver(account, (struct delivery){kind, message->reply_to, message->id, message->text});
    VEC_EACH (file, &message->attachments) {
        AUTO(api_request_release) struct api_request fetch = {0};
        if (file->reference.len)
            account->channel->request_file(account, file, NULL, &fetch);
    }
}

static void give_telegram(struct json_object *event, struct arena *arena)
{
    struct account account = account_on(&telegram_channel, NULL);
    struct telegram_bot bot = {.id = 7, .username = STR("help_bot")};
    struct inbound message;
    if (telegram_read_update(&bot, event, arena, &message))
        answer(&account, &message);
}

static void give(struct account *account, feed_reader *read, struct json_object *event,
                 struct arena *arena)
{
    struct inbound message = {0};
    if (read(account, event, arena, &message) == FEED_MESSAGE)
        answer(account, &message);
}

void fuzz_one(struct str input)
{
    struct discord discord = {.session.bot = STR("7")};
    struct account on_discord = account_on(&discord_channel, &discord);
    discord.account = &on_discord;
    discord.channels = directory_new(&on_discord, NULL, &offline);
    discord.own_roles = directory_new(&on_discord, NULL, &offline);
    struct slack slack = {.user = STR("U7"), .bot = STR("B7"), .team = STR("T1")};
    struct account on_slack = account_on(&slack_channel, &slack);
    slack.account = &on_slack;
    slack.channels = directory_new(&on_slack, NULL, &offline);

    while (input.len) {
        struct str line;
        struct error error;
        str_cut(input, '\n', &line, &input);
        AUTO(arena_release) struct arena arena = {0};
        AUTO(json_release) struct json_object *event = json_parse_object(line, &error);
        give_telegram(event, &arena);
        discord_learn(&discord, json_get_str(event, "t"), json_get(event, "d"));
        give(&on_discord, discord_read_message, json_get(event, "d"), &arena);
        give(&on_slack, slack_read_event, event, &arena);
    }
    directory_free(discord.channels);
    directory_free(discord.own_roles);
    directory_free(slack.channels);
}
