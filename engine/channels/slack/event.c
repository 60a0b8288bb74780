/* Reads an event as a route input. A mention comes twice, as a message and as an app_mention, so
 * both must give the same input: whichever is first starts the turn, and the other is a repeat. */
#include "engine/channels/slack/slack.h"

#include "engine/channels/events/address.h"
#include "stdlib/base/unicode.h"

/* An app that does not subscribe to renames learns of one this late. */
enum { NAME_FRESH_MS = 600000 };

static struct listing read_channel(struct json_object *channel)
{
    return (struct listing){json_get_str(channel, "name"),
                            .is_group_chat = json_get_bool(channel, "is_mpim")};
}

static void request_channel(const struct account *account, struct str id,
                            struct api_request *request)
{
    if (!str_eq(chat_address_read(id).id, id))
        return;
    slack_begin(account, "botToken", "conversations.info", request);
    /* This method takes no JSON. */
    buf_printf(&request->body, "channel=%s", id.ptr);
}

static struct lookup judge_channel(UNUSED const struct account *account, struct http_call *call,
                                   UNUSED long status, struct json_object *body)
{
    if (json_get_bool(body, "ok"))
        return (struct lookup){LOOKUP_FOUND, .listing = read_channel(json_get(body, "channel"))};
    return (struct lookup){slack_may_retry(body) ? LOOKUP_LATER : LOOKUP_REFUSED,
                           .reason = json_get_str(body, "error"),
                           .wait_ms = http_call_retry_after_ms(call)};
}

const struct directory_source slack_channel_source = {NAME_FRESH_MS, request_channel,
                                                      judge_channel};

/* The other subtypes are notices, such as of an edit or a join. */
static bool is_said(struct json_object *event)
{
    struct str type = json_get_str(event, "type");
    struct str subtype = json_get_str(event, "subtype");
    return (str_is(type, "message") || str_is(type, "app_mention")) &&
           (!subtype.len || str_is(subtype, "file_share") || str_is(subtype, "thread_broadcast") ||
            str_is(subtype, "me_message") || str_is(subtype, "bot_message"));
}

/* False if it is the bot itself, or nobody. */
static bool read_sender(const struct slack *slack, struct json_object *event,
                        struct inbound *message)
{
    struct str bot = json_get_str(event, "bot_id");
    struct json_object *profile = json_get(event, "user_profile");
    message->sender.id = str_or(json_get_str(event, "user"), bot);
    message->sender_name =
        str_or(json_get_str(profile, "display_name"), json_get_str(profile, "real_name"));
    message->from_bot = bot.len;
    return message->sender.id.len && !str_eq(message->sender.id, slack->user) &&
           !(bot.len && str_eq(bot, slack->bot));
}

static void read_files(struct json_object *event, struct arena *arena, struct inbound *message)
{
    struct json_object *files = json_get(event, "files");
    for (size_t i = 0; i < json_count(files); i++) {
        struct json_object *file = json_at(files, i);
        *VEC_PUSH(arena, &message->attachments) = (struct attachment){
            .name = json_get_str(file, "name"),
            .media_type = json_get_str(file, "mimetype"),
            .size = (uint64_t)json_get_int(file, "size", 0),
            .reference = json_get_str(file, "url_private"),
        };
    }
}

static bool read_place(struct slack *slack, struct json_object *event, struct arena *arena,
                       struct inbound *message)
{
    struct str chat = message->reply_to.chat;
    struct str type = json_get_str(event, "channel_type");
    bool is_direct = str_is(type, "im") || str_starts_with(chat, STR("D"));
    /* A reply that opens a thread opens its session too, so that the talk can go on there. */
    bool opens_thread = !is_direct && slack->account->settings.options.links_replies;
    message->thread = message->reply_to.thread =
        str_or(json_get_str(event, "thread_ts"), opens_thread ? message->id : STR(""));
    if (is_direct) {
        message->where.peer = (struct peer){PEER_DIRECT, .id = message->sender.id};
        return true;
    }
    struct listing channel;
    bool known = directory_find(slack->channels, chat, arena, &channel);
    bool is_group = channel.is_group_chat || str_is(type, "mpim");
    message->where.peer = (struct peer){is_group ? PEER_GROUP : PEER_CHANNEL, chat, channel.name};
    return known;
}

enum feed_reading slack_read_event(struct account *account, struct json_object *event,
                                   struct arena *arena, struct inbound *message)
{
    struct slack *slack = account->state;
    struct json_object *inner = json_get(event, "event");
    struct str type = json_get_str(inner, "type");
    if (str_is(type, "channel_rename") || str_is(type, "group_rename")) {
        struct json_object *channel = json_get(inner, "channel");
        directory_put(slack->channels, json_get_str(channel, "id"), read_channel(channel));
    }
    message->id = json_get_str(inner, "ts");
    message->reply_to.chat = json_get_str(inner, "channel");
    if (!is_said(inner) || !read_sender(slack, inner, message) || !message->reply_to.chat.len)
        return FEED_NOTHING;

    message->text = slack_read_text(json_get_str(inner, "text"), slack->user, arena,
                                    &message->sender.mentioned);
    message->sender.mentioned |= str_eq(json_get_str(inner, "parent_user_id"), slack->user);
    read_files(inner, arena, message);
    if (!unicode_trim(message->text).len && !message->attachments.count)
        return FEED_NOTHING;

    message->where.team_id = str_or(json_get_str(event, "team_id"), slack->team);
    if (str_eq(message->where.team_id, slack->team))
        message->where.team_name = slack->subdomain;
    return read_place(slack, inner, arena, message) ? FEED_MESSAGE : FEED_NOT_YET;
}
