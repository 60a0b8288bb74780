#include "compiler/lower/model/members.h"

#include "stdlib/base/json_writer.h"

void members_set(struct arena *arena, struct members *members, struct str key, struct str json)
{
    members_remove(members, key);
    *VEC_PUSH(arena, members) = (struct member){key, json};
}

void members_remove(struct members *members, struct str key)
{
    uint32_t kept = 0;
    VEC_EACH (member, members) {
        if (!str_eq(member->key, key))
            members->items[kept++] = *member;
    }
    members->count = kept;
}

struct str members_json(struct arena *arena, const struct members *members)
{
    AUTO(buf_release) struct buf out = {0};
    VEC_EACH (member, members) {
        json_put_key(&out, member->key);
        json_put_raw(&out, NULL, member->json);
    }
    return out.len ? arena_copy(arena, buf_str(&out)) : STR("");
}
