/* Reads an update as a route input. */
#include "engine/channels/telegram/telegram.h"

#include "stdlib/base/unicode.h"

static struct str id_of(struct json_object *object, const char *key)
{
    return json_text(json_get(object, key));
}

/* Entities count UTF-16 units. */
static struct str skip_units(struct str text, int64_t units)
{
    while (units > 0 && text.len)
        units -= utf8_next(&text) > 0xffff ? 2 : 1;
    return text;
}

/* The part of an entity that names this bot, such as the "@bot" of "/new@bot"; otherwise empty. */
static struct str naming_part(const struct telegram_bot *bot, struct json_object *entity,
                              struct str text)
{
    struct str type = json_get_str(entity, "type");
    struct str span = skip_units(text, json_get_int(entity, "offset", 0));
    span.len -= skip_units(span, json_get_int(entity, "length", 0)).len;
    if (str_is(type, "text_mention"))
        return json_get_int(json_get(entity, "user"), "id", 0) == bot->id ? span : STR("");
    struct str before;
    struct str name;
    bool names_someone = (str_is(type, "mention") || str_is(type, "bot_command")) &&
                         str_cut(span, '@', &before, &name);
    return names_someone && str_eq_ascii_nocase(name, bot->username) ? str_skip(span, before.len)
                                                                     : STR("");
}

/* The bot's name is taken out, so that "@bot /new" is a command too. */
static void read_text(const struct telegram_bot *bot, struct json_object *source,
                      struct arena *arena, struct inbound *message)
{
    bool captioned = json_get(source, "caption");
    struct str text = json_get_str(source, captioned ? "caption" : "text");
    struct json_object *entities = json_get(source, captioned ? "caption_entities" : "entities");
    message->text = text;
    for (size_t i = 0; i < json_count(entities) && !message->sender.mentioned; i++) {
        struct str name = naming_part(bot, json_at(entities, i), text);
        if (!name.len)
            continue;
        struct str before = str_first(text, (size_t)(name.ptr - text.ptr));
        struct str after = str_skip(text, before.len + name.len);
        if (str_ends_with(before, STR(" ")))
            str_consume(&after, STR(" "));
        struct str rest = arena_printf(arena, "%.*s%.*s", STR_ARG(before), STR_ARG(after));
        message->text = str_or(unicode_trim(rest), text);
        message->sender.mentioned = true;
    }
}

/* In a topic, a message that answers nothing still names the topic's opening message. */
static bool answers_bot(const struct telegram_bot *bot, struct json_object *source)
{
    struct json_object *earlier = json_get(source, "reply_to_message");
    bool opens_topic =
        json_get_bool(source, "is_topic_message") &&
        json_get_int(earlier, "message_id", 0) == json_get_int(source, "message_thread_id", 0);
    return !opens_topic && json_get_int(json_get(earlier, "from"), "id", 0) == bot->id;
}

static void add_file(struct arena *arena, struct inbound *message, struct json_object *file,
                     struct str name, struct str media_type)
{
    *VEC_PUSH(arena, &message->attachments) = (struct attachment){
        .name = str_or(json_get_str(file, "file_name"), name),
        .media_type = str_or(json_get_str(file, "mime_type"), media_type),
        .size = (uint64_t)json_get_int(file, "file_size", 0),
        .reference = media_type.len ? json_get_str(file, "file_id") : STR(""),
    };
}

static void read_attachments(struct json_object *source, struct arena *arena,
                             struct inbound *message)
{
    static const char *const unreadable[] = {"animation",  "audio",   "video",    "voice",
                                             "video_note", "sticker", "location", "contact",
                                             "poll",       "dice"};
    for (size_t i = 0; i < COUNT_OF(unreadable); i++) {
        /* An animation also comes as a document. */
        if (json_get(source, unreadable[i])) {
            add_file(arena, message, json_get(source, unreadable[i]), str_from(unreadable[i]),
                     STR(""));
            return;
        }
    }
    struct json_object *sizes = json_get(source, "photo");
    if (json_count(sizes))
        add_file(arena, message, json_at(sizes, json_count(sizes) - 1), STR("photo"),
                 STR("image/jpeg"));
    if (json_get(source, "document"))
        add_file(arena, message, json_get(source, "document"), STR("document"),
                 STR("application/octet-stream"));
}

/* Anyone can write as a chat, and then "from" is a placeholder that must not be authorised on. */
static void read_sender(struct json_object *source, struct inbound *message)
{
    struct json_object *chat = json_get(source, "sender_chat");
    struct json_object *from = chat ? chat : json_get(source, "from");
    message->sender.id = id_of(from, "id");
    message->sender_name = json_get_str(from, chat ? "title" : "first_name");
    message->from_bot = json_get_bool(from, "is_bot");
}

static void read_place(struct json_object *source, struct arena *arena, struct inbound *message)
{
    struct json_object *chat = json_get(source, "chat");
    struct str type = json_get_str(chat, "type");
    struct peer peer = {PEER_GROUP, id_of(chat, "id"), json_get_str(chat, "title")};
    struct str topic =
        json_get_bool(source, "is_topic_message") ? id_of(source, "message_thread_id") : STR("");
    if (json_get_bool(chat, "is_forum"))
        topic = str_or(topic, STR(TELEGRAM_GENERAL_TOPIC));
    message->reply_to = (struct destination){.chat = peer.id, .thread = topic};
    message->where.peer = peer;

    if (str_is(type, "private")) {
        message->where.peer.kind = PEER_DIRECT;
        if (topic.len)
            message->thread = arena_printf(arena, "%s:%s", peer.id.ptr, topic.ptr);
        return;
    }
    message->reply_to.reply_to = message->id;
    if (topic.len) {
        message->where.parent = peer;
        message->where.peer = (struct peer){
            .kind = PEER_GROUP,
            .id = arena_printf(arena, "%s" TELEGRAM_TOPIC "%s", peer.id.ptr, topic.ptr)};
    }
}

bool telegram_read_update(const struct telegram_bot *bot, struct json_object *update,
                          struct arena *arena, struct inbound *message)
{
    struct json_object *source = json_get(update, "message");
    *message = (struct inbound){.id = id_of(source, "message_id")};
    read_sender(source, message);
    read_place(source, arena, message);
    read_text(bot, source, arena, message);
    read_attachments(source, arena, message);
    message->sender.mentioned |= answers_bot(bot, source);
    /* A private chat numbers its messages afresh for each bot, and a token may be replaced. */
    message->id = arena_printf(arena, "%lld:%s", (long long)bot->id, message->id.ptr);
    return message->sender.id.len && message->reply_to.chat.len &&
           json_get_int(json_get(source, "from"), "id", 0) != bot->id &&
           (unicode_trim(message->text).len || message->attachments.count);
}
