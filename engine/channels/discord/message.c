/* Reads a message as a route input. */
#include "engine/channels/discord/discord.h"

#include "engine/channels/events/address.h"
#include "engine/os/log.h"
#include "stdlib/base/unicode.h"

/* The other types are notices, such as of a pin. */
enum { PLAIN_MESSAGE = 0, REPLY_MESSAGE = 19 };

static void read_sender(struct json_object *source, struct arena *arena, struct inbound *message)
{
    struct json_object *author = json_get(source, "author");
    struct json_object *member = json_get(source, "member");
    struct json_object *roles = json_get(member, "roles");
    message->sender.id = json_get_str(author, "id");
    message->sender_name =
        str_or(json_get_str(member, "nick"),
               str_or(json_get_str(author, "global_name"), json_get_str(author, "username")));
    message->from_bot = json_get_bool(author, "bot") || json_get(source, "webhook_id");
    for (size_t i = 0; i < json_count(roles); i++)
        strs_push(arena, &message->where.roles, json_str(json_at(roles, i)));
}

/* A channel that is deleted or hidden takes no reply, and may be a thread whose parent's policy
 * would be passed over. */
static enum feed_reading drop_unplaced(const struct account *account, const struct inbound *message)
{
    log_warning("message dropped", LOG_TEXT("channel", account->channel->name),
                LOG_STR("account", account->settings.id), LOG_STR("peer", message->reply_to.chat),
                LOG_STR("sender", message->sender.id), LOG_STR("id", message->id),
                LOG_TEXT("reason", "its channel is deleted, or hidden from the bot"));
    return FEED_NOTHING;
}

/* A thread's own name is left out: anyone can choose it, and it could match a channel's binding. */
static enum feed_reading read_place(struct discord *discord, struct json_object *source,
                                    struct arena *arena, struct inbound *message)
{
    struct route_input *where = &message->where;
    where->guild_id = json_get_str(source, "guild_id");
    if (!where->guild_id.len) {
        where->peer = (struct peer){PEER_DIRECT, .id = message->sender.id};
        return FEED_MESSAGE;
    }
    struct listing channel;
    struct listing parent;
    if (!directory_find(discord->channels, message->reply_to.chat, arena, &channel))
        return FEED_NOT_YET;
    where->peer = (struct peer){PEER_CHANNEL, message->reply_to.chat, channel.name};
    if (!channel.parent.len)
        return channel.name.len ? FEED_MESSAGE : drop_unplaced(discord->account, message);
    bool known = directory_find(discord->channels, channel.parent, arena, &parent);
    where->parent = (struct peer){PEER_CHANNEL, channel.parent, parent.name};
    return known ? FEED_MESSAGE : FEED_NOT_YET;
}

static bool names_bot(const struct discord *discord, struct json_object *source,
                      struct str own_role)
{
    struct json_object *users = json_get(source, "mentions");
    struct json_object *roles = json_get(source, "mention_roles");
    struct json_object *answered = json_get(json_get(source, "referenced_message"), "author");
    bool named = str_eq(json_get_str(answered, "id"), discord->session.bot);
    for (size_t i = 0; i < json_count(users); i++)
        named |= str_eq(json_get_str(json_at(users, i), "id"), discord->session.bot);
    for (size_t i = 0; i < json_count(roles); i++)
        named |= str_eq(json_str(json_at(roles, i)), own_role);
    return named;
}

/* The bot's name is taken out, so that "@bot /new" is a command too. */
static struct str without_mentions(struct str text, struct str bot, struct str own_role,
                                   struct arena *arena)
{
    struct str by_id = arena_printf(arena, "<@%s>", bot.ptr);
    struct str by_nickname = arena_printf(arena, "<@!%s>", bot.ptr);
    struct str by_role = arena_printf(arena, "<@&%.*s>", STR_ARG(own_role));
    AUTO(buf_release) struct buf kept = {0};
    for (struct str rest = text; rest.len;) {
        if (str_consume(&rest, by_id) || str_consume(&rest, by_nickname) ||
            str_consume(&rest, by_role))
            continue;
        buf_add_char(&kept, *rest.ptr);
        rest = str_skip(rest, 1);
    }
    return str_or(arena_copy(arena, unicode_trim(buf_str(&kept))), text);
}

static void read_attachments(struct json_object *source, struct arena *arena,
                             struct inbound *message)
{
    struct json_object *files = json_get(source, "attachments");
    for (size_t i = 0; i < json_count(files); i++) {
        struct json_object *file = json_at(files, i);
        *VEC_PUSH(arena, &message->attachments) = (struct attachment){
            .name = json_get_str(file, "filename"),
            .media_type = json_get_str(file, "content_type"),
            .size = (uint64_t)json_get_int(file, "size", 0),
            .reference = json_get_str(file, "url"),
        };
    }
    if (json_count(json_get(source, "sticker_items")))
        *VEC_PUSH(arena, &message->attachments) = (struct attachment){.name = STR("sticker")};
    if (json_get(source, "poll"))
        *VEC_PUSH(arena, &message->attachments) = (struct attachment){.name = STR("poll")};
}

enum feed_reading discord_read_message(struct account *account, struct json_object *event,
                                       struct arena *arena, struct inbound *message)
{
    struct discord *discord = account->state;
    struct json_object *forwarded =
        json_get(json_at(json_get(event, "message_snapshots"), 0), "message");
    struct json_object *content = forwarded ? forwarded : event;
    struct str text = json_get_str(content, "content");
    int64_t type = json_get_int(event, "type", PLAIN_MESSAGE);
    message->id = json_get_str(event, "id");
    message->reply_to.chat = json_get_str(event, "channel_id");
    read_sender(event, arena, message);
    read_attachments(content, arena, message);
    if ((type != PLAIN_MESSAGE && type != REPLY_MESSAGE) || !message->sender.id.len ||
        !message->reply_to.chat.len || str_eq(message->sender.id, discord->session.bot) ||
        (!unicode_trim(text).len && !message->attachments.count))
        return FEED_NOTHING;

    enum feed_reading reading = read_place(discord, event, arena, message);
    if (reading != FEED_MESSAGE)
        return reading;
    struct listing own_role = {0};
    if (json_count(json_get(event, "mention_roles")) &&
        !directory_find(discord->own_roles, message->where.guild_id, arena, &own_role))
        return FEED_NOT_YET;
    message->sender.mentioned = names_bot(discord, event, own_role.name);
    message->text = without_mentions(text, discord->session.bot, own_role.name, arena);
    if (account->settings.options.links_replies)
        message->reply_to.reply_to = message->id;
    return FEED_MESSAGE;
}
