#include "compiler/output/describe.h"

struct str describe_text(struct arena *arena, struct str text)
{
    AUTO(buf_release) struct buf printable = {0};
    utf8_add_printable(&printable, text);
    return arena_copy(arena, buf_str(&printable));
}

struct str describe_agent(const struct artifact *artifact, uint32_t agent)
{
    return agent == NO_AGENT ? STR("(nobody)") : artifact_agent_id(artifact, agent);
}

static void add_condition(struct buf *out, const char *label, struct str value)
{
    if (value.len) {
        buf_printf(out, "%s%s", out->len ? ", " : "", label);
        buf_add(out, value);
    }
}

struct str describe_match(struct arena *arena, const struct match *match)
{
    static const char *const places[] = {
        [PLACE_ANYWHERE] = "",         [PLACE_ANY_DIRECT] = "direct messages",
        [PLACE_ANY_ROOM] = "any room", [PLACE_DIRECT_ID] = "direct from ",
        [PLACE_ROOM_ID] = "room ",     [PLACE_ROOM_NAME] = "#",
    };
    AUTO(buf_release) struct buf out = {0};
    buf_add(&out, str_from(places[match->place]));
    buf_add(&out, strs_join(arena, &match->places,
                            match->place == PLACE_ROOM_NAME ? STR(" or #") : STR(" or ")));
    add_condition(&out, "server ", match->guild);
    add_condition(&out, "role ", strs_join(arena, &match->roles, STR(" or ")));
    add_condition(&out, "workspace ", match->team);
    add_condition(&out, "account ", match->account);
    return out.len ? describe_text(arena, buf_str(&out)) : STR("every message");
}
