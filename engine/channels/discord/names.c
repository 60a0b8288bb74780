/* What a message leaves out: its channel's name, its thread's parent, and which role is the bot's.
 * Events tell of them, but not after a restart that resumes, nor of an archived thread. */
#include "engine/channels/discord/discord.h"

enum channel_type { FIRST_THREAD_TYPE = 10, LAST_THREAD_TYPE = 12 };

/* The parent of anything but a thread is only its category. */
static struct listing read_channel(struct json_object *channel)
{
    int64_t type = json_get_int(channel, "type", 0);
    if (type >= FIRST_THREAD_TYPE && type <= LAST_THREAD_TYPE)
        return (struct listing){.parent = json_get_str(channel, "parent_id")};
    return (struct listing){.name = json_get_str(channel, "name")};
}

static struct listing read_own_role(const struct discord *discord, struct json_object *roles)
{
    for (size_t i = 0; i < json_count(roles); i++) {
        struct json_object *role = json_at(roles, i);
        if (str_eq(json_get_str(json_get(role, "tags"), "bot_id"), discord->session.bot))
            return (struct listing){.name = json_get_str(role, "id")};
    }
    return (struct listing){0};
}

static void learn_channel(struct discord *discord, struct json_object *channel)
{
    directory_put(discord->channels, json_get_str(channel, "id"), read_channel(channel));
}

static void learn_channels(struct discord *discord, struct json_object *channels)
{
    for (size_t i = 0; i < json_count(channels); i++)
        learn_channel(discord, json_at(channels, i));
}

/* Ids are never used again, so what is deleted need not be forgotten. */
void discord_learn(struct discord *discord, struct str type, struct json_object *data)
{
    if (str_is(type, "GUILD_CREATE") || str_is(type, "THREAD_LIST_SYNC")) {
        learn_channels(discord, json_get(data, "channels"));
        learn_channels(discord, json_get(data, "threads"));
        if (json_get(data, "roles"))
            directory_put(discord->own_roles, json_get_str(data, "id"),
                          read_own_role(discord, json_get(data, "roles")));
    } else if ((str_consume(&type, STR("CHANNEL_")) || str_consume(&type, STR("THREAD_"))) &&
               (str_is(type, "CREATE") || str_is(type, "UPDATE"))) {
        learn_channel(discord, data);
    }
}

static struct lookup judge(struct http_call *call, long status, struct json_object *body,
                           struct listing found)
{
    if (status == 200 && body)
        return (struct lookup){LOOKUP_FOUND, .listing = found};
    return (struct lookup){discord_may_retry(status, body) ? LOOKUP_LATER : LOOKUP_REFUSED,
                           .reason = json_get_str(body, "message"),
                           .wait_ms = discord_stated_wait_ms(call, body)};
}

static void request_channel(const struct account *account, struct str id,
                            struct api_request *request)
{
    if (discord_is_id(id))
        discord_begin(account, request, "channels/%s", id.ptr);
}

static struct lookup judge_channel(UNUSED const struct account *account, struct http_call *call,
                                   long status, struct json_object *body)
{
    return judge(call, status, body, read_channel(body));
}

static void request_roles(const struct account *account, struct str id, struct api_request *request)
{
    if (discord_is_id(id))
        discord_begin(account, request, "guilds/%s/roles", id.ptr);
}

static struct lookup judge_roles(const struct account *account, struct http_call *call, long status,
                                 struct json_object *body)
{
    return judge(call, status, body, read_own_role(account->state, body));
}

const struct directory_source discord_channel_source = {.request = request_channel,
                                                        .judge = judge_channel};
const struct directory_source discord_role_source = {.request = request_roles,
                                                     .judge = judge_roles};
