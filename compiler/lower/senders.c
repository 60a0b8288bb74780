#include "compiler/lower/senders.h"

#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/index.h"
#include "stdlib/prelude/channels.h"

#include <ctype.h>

/* A kind of memo. */
static const char scope_of_ids;

void senders_cut_prefix(struct str *text, struct str prefix)
{
    if (str_eq_ascii_nocase(str_first(*text, prefix.len), prefix))
        *text = id_trim(str_skip(*text, prefix.len));
}

struct str bare_id(struct lowering *lowering, struct str channel, struct str id)
{
    const struct channel_profile *profile = channel_profile_of(channel);
    id = id_trim(id);
    if (id.len > channel.len && id.ptr[channel.len] == ':' &&
        str_eq_ascii_nocase(str_first(id, channel.len), channel))
        id = id_trim(str_skip(id, channel.len + 1));
    senders_cut_prefix(&id, str_from(profile->short_prefix));
    if (str_starts_with(id, STR("<@")) && str_ends_with(id, STR(">"))) {
        id = str_skip(str_first(id, id.len - 1), 2);
        id = str_skip(id, str_starts_with(id, STR("!")) || str_starts_with(id, STR("&")));
    }
    if (!profile->upper_case_ids)
        return id;
    char *upper = arena_alloc(lowering->arena, id.len + 1, 1);
    for (size_t i = 0; i < id.len; i++)
        upper[i] = (char)toupper((unsigned char)id.ptr[i]);
    return (struct str){upper, id.len};
}

void senders_add(struct lowering *lowering, struct str channel, uint32_t scope, struct ast *item,
                 bool expand_groups)
{
    struct str entry = id_trim(lower_text(lowering, item));
    if (!str_consume(&entry, STR("accessGroup:"))) {
        lower_add_item(lowering, scope, bare_id(lowering, channel, entry), 0);
        return;
    }
    struct ast *group = ast_find(ast_get(lowering->root, "accessGroups"), entry);
    struct ast *members = expand_groups ? ast_get(group, "members") : NULL;
    if (!members)
        lower_unsupported(lowering, item,
                          "this admits nobody: the engine knows only access groups that list "
                          "their members");
    AST_EACH (member, ast_find(members, channel))
        senders_add(lowering, channel, scope, member, false);
    AST_EACH (member, ast_get(members, ACCESS_ANY))
        senders_add(lowering, channel, scope, member, false);
}

uint32_t senders_lower(struct lowering *lowering, struct str channel, struct ast *list)
{
    uint32_t scope = SCOPE_NONE;
    if (!ast_count(list) || lower_recall_number(lowering, &scope_of_ids, NODE_KEY(list), &scope))
        return scope;
    scope = lower_new_scope(lowering);
    AST_EACH (item, list)
        senders_add(lowering, channel, scope, item, true);
    return lower_remember_number(lowering, &scope_of_ids, NODE_KEY(list), scope);
}

uint32_t senders_lower_override(struct lowering *lowering, struct str channel, struct ast *list)
{
    return list && !ast_count(list) ? lower_new_scope(lowering)
                                    : senders_lower(lowering, channel, list);
}

struct str senders_key(struct lowering *lowering, struct str channel, struct str id)
{
    return ARENA_CONCAT(lowering->arena, channel, STR(":"), id);
}
