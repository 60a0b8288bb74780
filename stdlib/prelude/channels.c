#include "stdlib/prelude/channels.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS

#define COMMON_RULES                                                                               \
    .has_common_rules = true, .rooms_key = "groups", .checks_room_senders = true,                  \
    .open_limits_rooms = true

const struct channel_profile channel_profiles[] = {
    {
        .name = "telegram",
        .title = "Telegram",
        .rooms_key = "groups",
        .inner_key = "topics",
        .short_prefix = "tg:",
        .direct_initials = "123456789",
        .ids[ID_USER] = {DIGITS, DIGITS, "a Telegram user's id, which is a positive number"},
        .ids[ID_ROOM] = {"-", DIGITS, "a Telegram group's id, which is a negative number"},
        .lacks = CHANNEL_GUILDS | CHANNEL_TEAMS,
        .checks_room_senders = true,
        .needs_listed_rooms = true,
        .open_limits_rooms = true,
        .guards_inheritance = true,
        .topics_choose_agents = true,
        .took_global_mention = true,
        .api_root = "https://api.telegram.org",
        .tokens = {{"botToken", "TELEGRAM_BOT_TOKEN", "tokenFile"},
                   {"webhookSecret", NULL, NULL},
                   {"webhookUrl", NULL, NULL},
                   {"proxy", NULL, NULL}},
        .option_keys = {.webhook_path = "webhookPath",
                        .links_replies = "replyToMode",
                        .previews_links = "linkPreview"},
        .default_options = {.webhook_path = STR_INIT("/telegram-webhook"),
                            .links_replies = true,
                            .previews_links = true},
    },
    {
        .name = "discord",
        .title = "Discord",
        .layout = LAYOUT_GUILDS,
        .rooms_key = "guilds",
        .room_id_chars = DIGITS,
        .inner_key = "channels",
        .short_prefix = "user:",
        .ids[ID_USER] = {DIGITS, DIGITS, "a Discord user's id, which is a number"},
        .ids[ID_ROOM] = {DIGITS, DIGITS, "a Discord channel's id, which is a number"},
        .ids[ID_GUILD] = {DIGITS, DIGITS, "a Discord server's id, which is a number"},
        .lacks = CHANNEL_TEAMS,
        .needs_listed_rooms = true,
        .open_limits_rooms = true,
        .rooms_by_name = true,
        .has_group_chats = true,
        .openclaw_resolves_names = true,
        .api_root = "https://discord.com/api/v10",
        .tokens = {{"token", "DISCORD_BOT_TOKEN", NULL}, {"proxy", NULL, NULL}},
        .option_keys = {.other_bots = "allowBots",
                        .links_replies = "replyToMode",
                        .hides_link_previews = "suppressEmbeds"},
    },
    {
        .name = "slack",
        .title = "Slack",
        .rooms_key = "channels",
        .room_id_chars = CAPITALS "abcdefghijklmnopqrstuvwxyz",
        .short_prefix = "user:",
        .needs_listed_rooms = true,
        .direct_initials = "DUW",
        .ids[ID_USER] = {"UWB", CAPITALS, "a Slack user's id, such as U0123ABCD"},
        .ids[ID_ROOM] = {"CGD", CAPITALS, "a Slack channel's id, such as C0123ABCD"},
        .lacks = CHANNEL_GUILDS,
        .wildcard_fills_all = true,
        .has_group_chats = true,
        .upper_case_ids = true,
        .openclaw_resolves_names = true,
        .openclaw_unwraps_ids = true,
        .api_root = "https://slack.com/api",
        .tokens = {{"botToken", "SLACK_BOT_TOKEN", NULL},
                   {"appToken", "SLACK_APP_TOKEN", NULL},
                   {"signingSecret", NULL, NULL}},
        .option_keys = {.inbound_mode = "mode",
                        .webhook_path = "webhookPath",
                        .other_bots = "allowBots",
                        .links_replies = "replyToMode",
                        .previews_links = "unfurlLinks",
                        .previews_media = "unfurlMedia"},
        .default_options = {.webhook_path = STR_INIT("/slack/events")},
    },
    {
        .name = "msteams",
        .layout = LAYOUT_TEAMS,
        .rooms_key = "teams",
        .inner_key = "channels",
        .checks_room_senders = true,
        .open_limits_rooms = true,
    },
    {.name = WEBCHAT_CHANNEL,
     COMMON_RULES,
     .lacks = CHANNEL_GUILDS | CHANNEL_TEAMS | CHANNEL_ROOMS,
     .served_by_gateway = true},
    {.name = "whatsapp",
     COMMON_RULES,
     .lacks = CHANNEL_GUILDS | CHANNEL_TEAMS,
     .took_global_mention = true},
    {.name = "signal", COMMON_RULES, .lacks = CHANNEL_GUILDS | CHANNEL_TEAMS},
    {.name = "imessage", COMMON_RULES, .took_global_mention = true},
    {COMMON_RULES},
};

const struct channel_profile *channel_profile_of(struct str channel)
{
    const struct channel_profile *profile = channel_profiles;
    while (profile->name && !str_is(channel, profile->name))
        profile++;
    return profile;
}

bool channel_has_policy(struct str key)
{
    return !str_is(key, "defaults") && !str_is(key, "modelByChannel") &&
           !channel_profile_of(key)->served_by_gateway;
}
