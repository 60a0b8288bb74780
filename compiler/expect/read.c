#include "compiler/diagnostics/suggest.h"
#include "compiler/expect/expect.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/prelude/channels.h"
#include "stdlib/prelude/tools.h"

struct reader {
    const struct program *program;
    const struct artifact *artifact;
    struct arena *arena;
    struct diags *diags;
    struct map tools; /* that some agent has */
    struct map channels;
    struct map namespaces;
};

typedef void check_value(struct reader *reader, struct ast *node);

/* A table of these ends in one with no name. */
struct key {
    const char *name;
    check_value *check;
    bool required;
};

static bool check_kind(struct reader *reader, struct ast *node, bool fits, const char *wanted)
{
    if (!fits)
        diag_at(reader->diags, SEVERITY_ERROR, RULE_ID(wrong_type), node, "%s must be %s",
                node->key ? diag_quote_str(reader->diags, ast_key(node)) : "this", wanted);
    node->flags |= AST_KNOWN; /* so that excerpts show it */
    return fits;
}

static void check_object(struct reader *reader, struct ast *node, const struct key *keys)
{
    if (!check_kind(reader, node, ast_is(node, AST_OBJECT), "an object"))
        return;
    bool has_unknown = false;
    AST_EACH (member, node) {
        struct suggestion suggestion = {.typed = ast_key(member)};
        const struct key *key = keys;
        while (key->name && !str_is(ast_key(member), key->name))
            key++;
        if (key->name) {
            key->check(reader, member);
            continue;
        }
        has_unknown = true;
        for (key = keys; key->name; key++)
            suggest_consider(&suggestion, str_from(key->name));
        diag_suggest(reader->diags,
                     diag_at_key(reader->diags, SEVERITY_ERROR, RULE_ID(unknown_key), member,
                                 "unknown key %s", diag_quote_str(reader->diags, ast_key(member))),
                     suggestion.best);
    }
    for (const struct key *key = keys; key->name && !has_unknown; key++) {
        if (key->required && !ast_get(node, key->name))
            diag_at(reader->diags, SEVERITY_ERROR, RULE_ID(missing_key), node, "'%s' is missing",
                    key->name);
    }
}

static void check_list(struct reader *reader, struct ast *node, check_value *check_item)
{
    if (check_kind(reader, node, ast_is(node, AST_ARRAY), "a list")) {
        AST_EACH (item, node)
            check_item(reader, item);
    }
}

static void check_bool(struct reader *reader, struct ast *node)
{
    check_kind(reader, node, ast_is(node, AST_BOOL), "true or false");
}

static bool is_text(struct reader *reader, struct ast *node)
{
    return check_kind(reader, node, id_trim(ast_str(node)).len, "a string that is not blank");
}

static void check_text(struct reader *reader, struct ast *node)
{
    is_text(reader, node);
}

static void check_texts(struct reader *reader, struct ast *node)
{
    check_list(reader, node, check_text);
}

static void report_unknown(struct reader *reader, struct ast *node, const char *what,
                           struct str nearest)
{
    diag_suggest(reader->diags,
                 diag_at(reader->diags, SEVERITY_ERROR, RULE_ID(invalid_value), node,
                         "there is no %s %s", what, diag_quote(reader->diags, node)),
                 nearest);
}

static void check_agent(struct reader *reader, struct ast *node)
{
    if (!is_text(reader, node) ||
        artifact_find_agent(reader->artifact, route_agent_id(reader->arena, ast_str(node))) !=
            NO_AGENT)
        return;
    struct suggestion suggestion = {.typed = ast_str(node)};
    for (uint32_t i = 0; i < reader->program->agents.count && diags_want_hints(reader->diags); i++)
        suggest_consider(&suggestion, artifact_agent_id(reader->artifact, i));
    report_unknown(reader, node, "agent", suggestion.best);
}

static void check_tool(struct reader *reader, struct ast *node)
{
    if (!is_text(reader, node) || map_get(&reader->tools, ast_str(node)) ||
        tool_alias_named(ast_str(node)))
        return;
    struct suggestion suggestion = {.typed = ast_str(node)};
    for (size_t i = 0; i < TOOL_COUNT; i++)
        suggest_consider(&suggestion, builtin_tools[i].name);
    report_unknown(reader, node, "tool", suggestion.best);
}

static void check_namespace(struct reader *reader, struct ast *node)
{
    if (is_text(reader, node) &&
        !map_get(&reader->namespaces, unicode_fold(reader->arena, ast_str(node))))
        report_unknown(reader, node, "shared memory", STR(""));
}

static void check_tools(struct reader *reader, struct ast *node)
{
    check_list(reader, node, check_tool);
}

static struct str nearest_channel(const struct ast *node)
{
    struct suggestion suggestion = {.typed = ast_str(node)};
    for (const struct channel_profile *known = channel_profiles; known->name; known++) {
        if (!known->has_common_rules)
            suggest_consider(&suggestion, str_from(known->name));
    }
    return suggestion.best;
}

static void check_channel(struct reader *reader, struct ast *node)
{
    if (!is_text(reader, node) ||
        map_get(&reader->channels, unicode_fold(reader->arena, ast_str(node))))
        return;
    report_unknown(reader, node, "channel", nearest_channel(node));
}

/* A bridge may bring messages from a channel of any name, but a near miss is a slip. */
static void check_message_channel(struct reader *reader, struct ast *node)
{
    (nearest_channel(node).len ? check_channel : check_text)(reader, node);
}

static void check_peer_kind(struct reader *reader, struct ast *node)
{
    check_kind(reader, node, route_peer_kind(ast_str(node)) != PEER_NONE,
               "'direct', 'group' or 'channel'");
}

static void check_peer(struct reader *reader, struct ast *node)
{
    static const struct key keys[] = {{"kind", check_peer_kind, true},
                                      {"id", check_text, true},
                                      {"name", check_text, false},
                                      {0}};
    check_object(reader, node, keys);
}

static void check_message(struct reader *reader, struct ast *node)
{
    static const struct key keys[] = {
        {"channel", check_message_channel, true},
        {"accountId", check_text, false},
        {"peer", check_peer, false},
        {"parentPeer", check_peer, false},
        {"guildId", check_text, false},
        {"teamId", check_text, false},
        {"teamName", check_text, false},
        {"memberRoleIds", check_texts, false},
        {"senderId", check_text, false},
        {"mentioned", check_bool, false},
        {"paired", check_bool, false},
        {0},
    };
    uint32_t errors = reader->diags->counts[SEVERITY_ERROR];
    check_object(reader, node, keys);
    struct error error;
    struct sender sender;
    struct route_input message = expect_message(reader->arena, node, &sender);
    if (errors == reader->diags->counts[SEVERITY_ERROR] && !route_input_check(&message, &error))
        diag_at(reader->diags, SEVERITY_ERROR, RULE_ID(invalid_value), node, "%s", error.message);
}

static void check_agent_or_null(struct reader *reader, struct ast *node)
{
    check_kind(reader, node, ast_is(node, AST_NULL) || id_trim(ast_str(node)).len,
               "an agent's id, or null for nobody");
}

static void check_not_empty(struct reader *reader, struct ast *node)
{
    if (ast_is(node, AST_OBJECT) && !ast_count(node))
        diag_at(reader->diags, SEVERITY_ERROR, RULE_ID(missing_key), node,
                "an empty %s asserts nothing", diag_quote_str(reader->diags, ast_key(node)));
}

static void check_outcome(struct reader *reader, struct ast *node)
{
    static const struct key keys[] = {
        {"agent", check_agent_or_null, false},
        {"session", check_text, false},
        {"admitted", check_bool, false},
        {"trusted", check_bool, false},
        {"with", check_tools, false},
        {"without", check_tools, false},
        {0},
    };
    static const char *const of_senders[] = {"admitted", "trusted", "with", "without"};
    check_object(reader, node, keys);
    check_not_empty(reader, node);
    struct ast *message = ast_get(node->parent, "message");
    for (size_t i = 0; i < COUNT_OF(of_senders) && message && !ast_get(message, "senderId"); i++) {
        if (ast_get(node, of_senders[i]))
            diag_at_key(reader->diags, SEVERITY_ERROR, RULE_ID(missing_key),
                        ast_get(node, of_senders[i]), "'%s' needs a 'senderId' in the message",
                        of_senders[i]);
    }
}

static void check_senders(struct reader *reader, struct ast *node)
{
    struct str name = ast_str(node);
    check_kind(reader, node,
               str_is(name, "sender") || str_is(name, "guest") ||
                   record_enum_value(sender_kind_names, name) >= 0,
               "'sender', 'guest', 'stranger', 'member', 'paired', 'listed' or 'operator'");
}

static void check_target(struct reader *reader, struct ast *node)
{
    static const struct key keys[] = {
        {"agent", check_agent, false},
        {"tool", check_tool, false},
        {"channel", check_channel, false},
        {"sandboxed", check_bool, false},
        {"reads", check_namespace, false},
        {"writes", check_namespace, false},
        {0},
    };
    check_object(reader, node, keys);
}

static void check_assertion(struct reader *reader, struct ast *node)
{
    static const struct key of_message[] = {{"name", check_text, false},
                                            {"message", check_message, true},
                                            {"expect", check_outcome, true},
                                            {0}};
    static const struct key of_none[] = {{"name", check_text, false},
                                         {"no", check_senders, true},
                                         {"reaches", check_target, true},
                                         {0}};
    static const struct key of_some[] = {{"name", check_text, false},
                                         {"some", check_senders, true},
                                         {"reaches", check_target, true},
                                         {0}};
    bool is_reach = ast_get(node, "no") || ast_get(node, "reaches");
    check_object(reader, node, ast_get(node, "some") ? of_some : is_reach ? of_none : of_message);
}

static void learn_names(struct reader *reader)
{
    for (size_t i = 0; i < TOOL_COUNT; i++)
        map_put(&reader->tools, builtin_tools[i].name, reader);
    VEC_EACH (agent, &reader->program->agents) {
        VEC_EACH (grant, &(*agent)->manifest.memory.shared)
            map_put(&reader->namespaces, unicode_fold(reader->arena, grant->name), reader);
        VEC_EACH (tool, &(*agent)->manifest.tools)
            map_put(&reader->tools, *tool, reader);
        VEC_EACH (tool, &(*agent)->manifest.main_tools)
            map_put(&reader->tools, *tool, reader);
    }
    for (const struct channel_profile *known = channel_profiles; known->name; known++) {
        if (!known->has_common_rules || known->served_by_gateway)
            map_put(&reader->channels, str_from(known->name), reader);
    }
    AST_EACH (channel, ast_get(reader->program->config->root, "channels"))
        map_put(&reader->channels, unicode_fold(reader->arena, ast_key(channel)), reader);
    VEC_EACH (binding, &reader->program->bindings)
        map_put(&reader->channels, binding->match.channel, reader);
}

static struct str name_of(struct arena *arena, const struct ast *node)
{
    if (ast_get(node, "name"))
        return ast_str(ast_get(node, "name"));
    AUTO(buf_release) struct buf json = {0};
    ast_put_json(&json, node);
    return arena_copy(arena, buf_str(&json));
}

void expectations_read(struct expectations *expectations)
{
    struct config *file = &expectations->file;
    struct reader reader = {expectations->program, expectations->artifact, &file->arena,
                            .diags = &file->diags};
    if (!check_kind(&reader, file->root, ast_is(file->root, AST_ARRAY) && ast_count(file->root),
                    "a list of one or more assertions"))
        return;
    learn_names(&reader);
    AST_EACH (node, file->root) {
        check_assertion(&reader, node);
        *VEC_PUSH(&file->arena, &expectations->all) = (struct expectation){
            .node = node,
            .name = name_of(&file->arena, node),
            .line = source_position(&file->sources, ast_span(node)).line,
        };
    }
    map_release(&reader.tools);
    map_release(&reader.namespaces);
    map_release(&reader.channels);
}

void expectations_release(struct expectations *expectations)
{
    config_release(&expectations->file);
}
