#include "compiler/output/example.h"

#include "stdlib/artifact/ids.h"

#include <ctype.h>

static const char *const peer_prefixes[] = {[PEER_NONE] = "",
                                            [PEER_DIRECT] = "direct:",
                                            [PEER_GROUP] = "group:",
                                            [PEER_CHANNEL] = "channel:"};

static bool is_plain_word(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!isalnum((unsigned char)text.ptr[i]) && !memchr("-_.:@+/", text.ptr[i], 7))
            return false;
    }
    return true;
}

static void add_option(struct buf *out, const char *name, const char *prefix, struct str value)
{
    if (!value.len)
        return;
    bool is_plain = is_plain_word(value);
    buf_add(out, out->len ? STR(" --") : STR("--"));
    buf_add(out, str_from(name));
    buf_add(out, is_plain ? STR(" ") : STR(" '"));
    buf_add(out, str_from(prefix));
    if (is_plain) {
        buf_add(out, value);
        return;
    }
    struct str piece;
    while (str_cut(value, '\'', &piece, &value)) {
        buf_add(out, piece);
        buf_add(out, STR("'\\''"));
    }
    buf_add(out, piece);
    buf_add_char(out, '\'');
}

struct str example_options(struct arena *arena, const struct route_input *message,
                           const struct sender *sender)
{
    AUTO(buf_release) struct buf out = {0};
    add_option(&out, "channel", "", message->channel);
    if (!str_is(message->account, DEFAULT_ACCOUNT))
        add_option(&out, "account", "", message->account);
    add_option(&out, "guild", "", message->guild_id);
    add_option(&out, "team", "", message->team_id);
    add_option(&out, "team-name", "", message->team_name);
    add_option(&out, "peer", peer_prefixes[message->peer.kind], message->peer.id);
    add_option(&out, "peer-name", "", message->peer.name);
    add_option(&out, "parent", peer_prefixes[message->parent.kind], message->parent.id);
    add_option(&out, "parent-name", "", message->parent.name);
    VEC_EACH (role, &message->roles)
        add_option(&out, "role", "", *role);
    if (sender) {
        add_option(&out, "sender", "", sender->id);
        buf_printf(&out, "%s%s", sender->paired ? " --paired" : "",
                   sender->mentioned ? " --mentioned" : "");
    }
    return arena_copy(arena, buf_str(&out));
}
