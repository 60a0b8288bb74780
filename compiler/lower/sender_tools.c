#include "compiler/lower/sender_tools.h"

#include "compiler/lower/policy.h"
#include "compiler/lower/senders.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/index.h"

/* A kind of memo. */
static const char set_of_policy;

static struct strs withheld_by(struct lowering *lowering, const struct layer *layer)
{
    struct strs withheld = {0};
    uint64_t allowed = layer_tools(layer) | tools_with(ONLY_OPENCLAW);
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        if (!(allowed & TOOL_BIT(id)))
            strs_push(lowering->arena, &withheld, builtin_tools[id].name);
    }
    VEC_EACH (name, &lowering->skill_names) {
        char room[CELL_FIELD_MAX];
        if (!layer_allows_skill(layer, id_fold(str_first(*name, ROUTE_FIELD_MAX), room)))
            strs_push(lowering->arena, &withheld, *name);
    }
    /* A list of names cannot say "some of this server's tools", so it says all. */
    AST_EACH (server, ast_at(lowering->root, "mcp.servers")) {
        struct str prefix = mcp_prefix(lowering, server);
        struct tool_filter filter = {0};
        if (prefix.len && (!layer_allows_server(lowering, layer, prefix, &filter) ||
                           filter.allow.count || filter.deny.count))
            strs_push(lowering->arena, &withheld, arena_printf(lowering->arena, "%s*", prefix.ptr));
    }
    return withheld;
}

static uint32_t lower_tool_set(struct lowering *lowering, struct ast *policy)
{
    struct access *access = &lowering->program->access;
    AUTO(buf_release) struct buf text = {0};
    uint32_t set = 0;
    ast_put_json(&text, policy);
    if (lower_recall_number(lowering, &set_of_policy, buf_str(&text), &set))
        return set;
    struct layer layer = layer_at(lowering, policy);
    struct strs withheld = withheld_by(lowering, &layer);
    VEC_PUSH(lowering->arena, &access->tool_sets)->withheld = withheld;
    return lower_remember_number(lowering, &set_of_policy, buf_str(&text),
                                 access->tool_sets.count - 1);
}

/* Empty for a key of toolsBySender that goes by a name, which the engine does not trust. */
static struct str by_sender_key(struct lowering *lowering, struct str own_channel, struct str key)
{
    struct str channel;
    key = id_trim(key);
    if (str_is(key, ACCESS_ANY))
        return key;
    if (str_starts_with(key, STR("username:")) || str_starts_with(key, STR("name:")))
        return STR("");
    if (str_consume(&key, STR("channel:")) && str_cut(key, ':', &channel, &key)) {
        channel = unicode_fold(lowering->arena, channel);
        return senders_key(lowering, channel, bare_id(lowering, channel, key));
    }
    senders_cut_prefix(&key, STR("id:"));
    senders_cut_prefix(&key, STR("e164:"));
    return senders_key(lowering, STR(""), bare_id(lowering, own_channel, key));
}

/* Adds a place's policies, and returns whether they speak for every sender. */
static bool add_tool_policies(struct lowering *lowering, struct str channel, uint32_t scope,
                              struct ast *by_sender, struct ast *general)
{
    struct ast *anyone = ast_or(ast_get(by_sender, ACCESS_ANY), general);
    struct strs unplaced = {0};
    const struct access *access = &lowering->program->access;
    AST_EACH (policy, by_sender) {
        struct str key = by_sender_key(lowering, channel, ast_key(policy));
        uint32_t set = lower_tool_set(lowering, policy);
        if (key.len && !str_is(key, ACCESS_ANY))
            lower_add_item(lowering, scope, key, set);
        if (key.len)
            continue;
        lower_unsupported(lowering, policy,
                          "the engine knows senders only by id, so what this withholds is withheld "
                          "from every sender who is not listed by id");
        VEC_EACH (name, &access->tool_sets.items[set].withheld) {
            if (!strs_contain(&unplaced, *name))
                strs_push(lowering->arena, &unplaced, *name);
        }
    }
    if (!anyone && !unplaced.count)
        return false;
    uint32_t set = anyone ? lower_tool_set(lowering, anyone) : 0;
    if (unplaced.count) {
        for (uint32_t i = 0; anyone && i < access->tool_sets.items[set].withheld.count; i++)
            strs_push(lowering->arena, &unplaced, access->tool_sets.items[set].withheld.items[i]);
        set = access->tool_sets.count;
        VEC_PUSH(lowering->arena, &lowering->program->access.tool_sets)->withheld = unplaced;
    }
    lower_add_item(lowering, scope, STR(ACCESS_ANY), set);
    return true;
}

uint32_t sender_tools_of_place(struct lowering *lowering, struct str channel, struct ast *place,
                               struct ast *wildcard)
{
    uint32_t scope = SCOPE_NONE;
    struct ast *sources[] = {place, wildcard};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct ast *by_sender = ast_get(sources[i], "toolsBySender");
        struct ast *general = ast_get(sources[i], "tools");
        if (!by_sender && !general)
            continue;
        scope = scope ? scope : lower_new_scope(lowering);
        if (add_tool_policies(lowering, channel, scope, by_sender, general))
            break;
    }
    return scope;
}
