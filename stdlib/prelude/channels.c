#include "stdlib/prelude/channels.h"

const struct channel_profile channel_profiles[] = {
    {
        .name = "telegram",
        .rooms_key = "groups",
        .inner_key = "topics",
        .short_prefix = "tg:",
        .direct_initials = "123456789",
        .checks_room_senders = true,
        .needs_listed_rooms = true,
        .open_limits_rooms = true,
        .guards_inheritance = true,
        .topics_choose_agents = true,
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
        .layout = LAYOUT_GUILDS,
        .rooms_key = "guilds",
        .room_id_chars = "0123456789",
        .inner_key = "channels",
        .short_prefix = "user:",
        .needs_listed_rooms = true,
        .open_limits_rooms = true,
        .rooms_by_name = true,
        .has_group_chats = true,
        .api_root = "https://discord.com/api/v10",
        .tokens = {{"token", "DISCORD_BOT_TOKEN", NULL}, {"proxy", NULL, NULL}},
        .option_keys = {.other_bots = "allowBots",
                        .links_replies = "replyToMode",
                        .hides_link_previews = "suppressEmbeds"},
    },
    {
        .name = "slack",
        .rooms_key = "channels",
        .room_id_chars = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz",
        .short_prefix = "user:",
        .needs_listed_rooms = true,
        .direct_initials = "DUW",
        .wildcard_fills_all = true,
        .has_group_chats = true,
        .upper_case_ids = true,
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
    {.rooms_key = "groups", .checks_room_senders = true, .open_limits_rooms = true},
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
           !str_is(key, WEBCHAT_CHANNEL);
}
