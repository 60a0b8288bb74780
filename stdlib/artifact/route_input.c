/* A message's facts: their limits and their JSON form. */
#include "stdlib/artifact/router.h"

#include "stdlib/artifact/ids.h"
#include "stdlib/base/json_reader.h"

static const struct {
    const char *name;
    enum peer_kind kind;
} peer_kinds[] = {
    {"direct", PEER_DIRECT},
    {"dm", PEER_DIRECT},
    {"group", PEER_GROUP},
    {"channel", PEER_CHANNEL},
};

enum peer_kind route_peer_kind(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(peer_kinds); i++) {
        if (str_eq_ascii_nocase(id_trim(name), str_from(peer_kinds[i].name)))
            return peer_kinds[i].kind;
    }
    return PEER_NONE;
}

static bool check_field(const char *name, struct str text, struct error *error)
{
    if (text.len > ROUTE_FIELD_MAX)
        return error_set(error, "%s is longer than %d bytes", name, ROUTE_FIELD_MAX);
    if (text.len && (memchr(text.ptr, '\0', text.len) || !utf8_valid(text)))
        return error_set(error, "%s must be UTF-8 text without NUL characters", name);
    return true;
}

bool route_input_check(const struct route_input *input, struct error *error)
{
    const struct {
        const char *name;
        struct str text;
    } fields[] = {
        {"channel", input->channel},         {"accountId", input->account},
        {"peer.id", input->peer.id},         {"peer.name", input->peer.name},
        {"parentPeer.id", input->parent.id}, {"parentPeer.name", input->parent.name},
        {"guildId", input->guild_id},        {"teamId", input->team_id},
        {"teamName", input->team_name},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!check_field(fields[i].name, fields[i].text, error))
            return false;
    }
    if (!id_trim(input->channel).len)
        return error_set(error, "channel is required");
    if (input->roles.count > ROUTE_ROLES_MAX)
        return error_set(error, "memberRoleIds has more than %d items", ROUTE_ROLES_MAX);
    VEC_EACH (role, &input->roles) {
        if (!check_field("an item of memberRoleIds", *role, error))
            return false;
    }
    return true;
}

/* A whole number stands for its digits, as Telegram sends its ids. json-c clamps one that does not
 * fit, so those at the ends of its range are refused. */
static bool read_text(struct json_object *value, const char *name, struct str *text,
                      struct error *error)
{
    if (json_object_is_type(value, json_type_int)) {
        int64_t number = json_object_get_int64(value);
        if (number == INT64_MAX || number == INT64_MIN)
            return error_set(error, "%s is too large for a number; write it as a string", name);
        *text = json_text(value);
        return true;
    }
    if (value && !json_object_is_type(value, json_type_string))
        return error_set(error, "%s must be a string", name);
    *text = json_str(value);
    return true;
}

static bool read_member(struct json_object *object, const char *key, struct str *text,
                        struct error *error)
{
    return read_text(json_get(object, key), key, text, error);
}

static bool read_peer(struct json_object *object, const char *key, struct peer *peer,
                      struct error *error)
{
    struct json_object *value = json_get(object, key);
    if (!value)
        return true;
    peer->kind = route_peer_kind(json_get_str(value, "kind"));
    if (peer->kind == PEER_NONE)
        return error_set(error, "%s.kind must be \"direct\", \"group\" or \"channel\"", key);
    if (!json_get(value, "id"))
        return error_set(error, "%s.id is required", key);
    return (read_member(value, "id", &peer->id, error) &&
            read_member(value, "name", &peer->name, error)) ||
           error_wrap(error, "%s", key);
}

static bool read_roles(struct json_object *list, struct arena *arena, struct strs *roles,
                       struct error *error)
{
    if (list && !json_object_is_type(list, json_type_array))
        return error_set(error, "memberRoleIds must be an array of strings");
    for (size_t i = 0; i < size_min(json_count(list), ROUTE_ROLES_MAX + 1); i++) {
        struct str *role = VEC_PUSH(arena, roles);
        if (!read_text(json_at(list, i), "an item of memberRoleIds", role, error))
            return false;
    }
    return true;
}

bool route_input_from_json(struct json_object *object, struct arena *arena,
                           struct route_input *input, struct error *error)
{
    *input = (struct route_input){0};
    return read_member(object, "channel", &input->channel, error) &&
           read_member(object, "accountId", &input->account, error) &&
           read_peer(object, "peer", &input->peer, error) &&
           read_peer(object, "parentPeer", &input->parent, error) &&
           read_member(object, "guildId", &input->guild_id, error) &&
           read_member(object, "teamId", &input->team_id, error) &&
           read_member(object, "teamName", &input->team_name, error) &&
           read_roles(json_get(object, "memberRoleIds"), arena, &input->roles, error) &&
           route_input_check(input, error);
}
