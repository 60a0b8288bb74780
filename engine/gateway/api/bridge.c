/* POST /v1/inbound: a message from any channel that the engine does not speak itself. */
#include "engine/gateway/api/mount.h"

#include "engine/gateway/delivery/accounts.h"
#include "engine/os/log.h"
#include "stdlib/artifact/access.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

static void on_result(void *context, const struct intake_result *result)
{
    const struct api_call *call = context;
    struct http_request *http = call->http;
    if (result->verdict != INTAKE_ANSWERED) {
        struct refusal refusal = refusal_for_intake(result);
        bool detailed = call->caller >= CALLER_OPERATOR || result->verdict != INTAKE_TURN_FAILED;
        endpoint_set_retry_after(http, result->retry_after_s);
        http_refuse(http, refusal.status, refusal.code, "%.*s",
                    STR_ARG(detailed ? result->text : str_from(refusal.summary)));
        return;
    }
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_put_str(&json, "agentId", result->agent);
    json_put_str(&json, "sessionKey", result->session);
    json_put_str(&json, "matchedBy", result->matched_by);
    json_put_str(&json, "reply", result->text);
    json_close_object(&json);
    http_answer_json(http, 200, buf_str(&json));
}

/* json-c clamps an integer that is too large, and two ids would then be one. */
static bool read_id(struct json_object *body, const char *key, struct str *id, struct error *error)
{
    struct json_object *value = json_get(body, key);
    int64_t number = json_object_get_int64(value);
    bool is_number =
        json_object_is_type(value, json_type_int) && number > INT64_MIN && number < INT64_MAX;
    if (value && !is_number && !json_object_is_type(value, json_type_string))
        return error_set(error, "%s must be a string", key);
    *id = unicode_trim(is_number ? json_text(value) : json_str(value));
    return id->len <= ROUTE_FIELD_MAX ||
           error_set(error, "%s is longer than %d bytes", key, ROUTE_FIELD_MAX);
}

/* A session key starts with the channel, so these would reach into sessions that are not theirs. */
static bool check_channel(struct arena *arena, struct str channel, struct error *error)
{
    static const char *const reserved[] = {"openai", "openai-user", "cron", "subagent", "direct"};
    struct str name = unicode_fold(arena, channel);
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (str_is(name, reserved[i]))
            return error_set(error, "the channel name \"%s\" is reserved", reserved[i]);
    }
    return (name.len && !str_contains(name, STR(":"))) ||
           error_set(error, "channel must be a name without a colon");
}

static bool read_message(struct json_object *body, struct arena *arena, struct inbound *message,
                         struct error *error)
{
    struct peer *peer = &message->where.peer;
    if (!route_input_from_json(body, arena, &message->where, error) ||
        !check_channel(arena, message->where.channel, error) ||
        !read_id(body, "id", &message->id, error) ||
        !read_id(body, "senderId", &message->sender.id, error))
        return false;
    if (peer->kind == PEER_NONE)
        *peer = (struct peer){.kind = PEER_DIRECT, .id = message->sender.id};
    if (peer->kind == PEER_DIRECT)
        message->sender.id = str_or(message->sender.id, unicode_trim(peer->id));
    /* The bridge chooses what to pass on, so a message counts as addressed unless it says not. */
    message->sender.mentioned = !json_get(body, "mentioned") || json_get_bool(body, "mentioned");
    message->sender.bridged = true;
    message->sender_name = json_get_str(body, "senderName");
    message->text = json_get_str(body, "text");
    if (!message->sender.id.len)
        return error_set(error, "senderId is required");
    /* Blank peers would all share one session. */
    if (!unicode_trim(peer->id).len)
        return error_set(error, "peer.id must not be empty");
    return route_input_check(&message->where, error) &&
           (unicode_trim(message->text).len ||
            error_set(error, "text must be a string that is not empty"));
}

/* The conversations of such a channel are not the bridge's to join, and so to read. Naming another
 * account would not keep it out of them, since the session key of a room has none. */
static bool engine_serves(const struct api_call *call, const struct route_input *where)
{
    struct str channel = unicode_fold(&call->http->arena, where->channel);
    const struct bridge *bridge = call->part;
    return str_is(channel, WEBCHAT_CHANNEL) || accounts_have_bot(bridge->accounts, channel);
}

void bridge_inbound(const struct api_call *call)
{
    AUTO(json_release) struct json_object *body = endpoint_read_json(call->http);
    if (!body)
        return;
    /* A bridge can name any sender, so only the operator's own token vouches for one. */
    struct inbound message = {.sender_verified = call->caller >= CALLER_OPERATOR};
    struct error error;
    if (!read_message(body, &call->http->arena, &message, &error)) {
        endpoint_refuse_input(call->http, error.message);
    } else if (call->caller == CALLER_BRIDGE && engine_serves(call, &message.where)) {
        const char *reason =
            "the engine runs this channel itself, so the bridge cannot write for it";
        log_warning("message dropped", LOG_STR("channel", message.where.channel),
                    LOG_TEXT("reason", reason));
        http_refuse(call->http, 403, "not-admitted", "%s", reason);
    } else {
        const struct bridge *bridge = call->part;
        intake_submit(bridge->intake, &message,
                      &(struct intake_listener){.on_result = on_result, .context = (void *)call});
    }
}
