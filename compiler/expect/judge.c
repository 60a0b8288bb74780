#include "compiler/analysis/delegation.h"
#include "compiler/expect/expect.h"
#include "compiler/output/example.h"
#include "stdlib/prelude/tools.h"

enum { PATHS_SHOWN = 3 };

struct paths {
    VEC_FIELDS(const struct reach_path *);
};

struct judge {
    const struct expectations *expectations;
    struct arena *arena;
    struct expectation *current;
    struct reach reach;     /* analysed on first use */
    struct paths *by_agent; /* likewise; those of all agents come last */
};

PRINTF_LIKE(2) static void fail(struct judge *judge, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    strs_push(judge->arena, &judge->current->failures, arena_vprintf(judge->arena, format, args));
    va_end(args);
}

static struct peer peer_of(const struct ast *node)
{
    struct peer peer = {route_peer_kind(ast_str(ast_get(node, "kind"))),
                        ast_str(ast_get(node, "id")), ast_str(ast_get(node, "name"))};
    str_consume(&peer.name, STR("#"));
    return peer;
}

struct route_input expect_message(struct arena *arena, const struct ast *node,
                                  struct sender *sender)
{
    /* A sender who is to be kept out would otherwise seem to be, just for want of a mention. */
    *sender = (struct sender){
        .id = ast_str(ast_get(node, "senderId")),
        .mentioned = ast_bool(ast_get(node, "mentioned"), true),
        .paired = ast_bool(ast_get(node, "paired"), false),
    };
    struct route_input message = {
        .channel = ast_str(ast_get(node, "channel")),
        .account = ast_str(ast_get(node, "accountId")),
        .peer = peer_of(ast_get(node, "peer")),
        .parent = peer_of(ast_get(node, "parentPeer")),
        .guild_id = ast_str(ast_get(node, "guildId")),
        .team_id = ast_str(ast_get(node, "teamId")),
        .team_name = ast_str(ast_get(node, "teamName")),
    };
    if (message.peer.kind == PEER_NONE && sender->id.len)
        message.peer = (struct peer){.kind = PEER_DIRECT, .id = sender->id};
    AST_EACH (role, ast_get(node, "memberRoleIds"))
        strs_push(arena, &message.roles, ast_str(role));
    return message;
}

static struct strs tool_names(struct arena *arena, const struct ast *node)
{
    struct strs names = {0};
    const struct tool_alias *alias = tool_alias_named(ast_str(node));
    strs_push(arena, &names, ast_str(node));
    for (unsigned id = 0; alias && id < TOOL_COUNT; id++) {
        if (alias->tools & TOOL_BIT(id))
            strs_push(arena, &names, builtin_tools[id].name);
    }
    return names;
}

static bool has_any_tool(const struct reach_path *path, const struct strs *names)
{
    VEC_EACH (name, names) {
        if (reach_has_tool(path, *name))
            return true;
    }
    return false;
}

static void judge_tools(struct judge *judge, const struct reach_path *path, const struct ast *list,
                        bool wanted)
{
    AST_EACH (tool, list) {
        struct strs names = tool_names(judge->arena, tool);
        if (has_any_tool(path, &names) != wanted)
            fail(judge, "the turn %s %s", wanted ? "lacks" : "has", ast_str(tool).ptr);
    }
}

static void judge_route(struct judge *judge, const struct ast *expect, const struct route *route,
                        const struct admission *admission)
{
    bool is_answered = admission->verdict == ADMISSION_ADMIT && route->agent != NO_AGENT;
    struct str agent =
        is_answered ? artifact_agent_id(judge->expectations->artifact, route->agent) : STR("");
    struct str why = admission->verdict != ADMISSION_ADMIT ? str_from(admission->reason)
                     : route->binding.len ? arena_printf(judge->arena, "%s, line %u matches",
                                                         route->binding.ptr, route->line)
                                          : STR("no binding matches");
    struct ast *wanted = ast_get(expect, "agent");
    struct str id = ast_str(wanted).len ? route_agent_id(judge->arena, ast_str(wanted)) : STR("");
    if (wanted && !str_eq(agent, id))
        fail(judge, "the message reaches %s instead of %s: %s", str_or(agent, STR("nobody")).ptr,
             str_or(id, STR("nobody")).ptr, why.ptr);
    wanted = ast_get(expect, "session");
    if (wanted && !is_answered)
        fail(judge, "the message has no session: %s", why.ptr);
    else if (wanted && !str_is(ast_str(wanted), route->session_key))
        fail(judge, "the session is %s", route->session_key);
}

static void judge_message(struct judge *judge, const struct ast *node)
{
    const struct artifact *artifact = judge->expectations->artifact;
    const struct ast *expect = ast_get(node, "expect");
    struct reach_path path = {0};
    path.message = expect_message(judge->arena, ast_get(node, "message"), &path.sender);
    struct route route;
    route_find(artifact, &path.message, &route);
    struct admission admission = path.sender.id.len
                                     ? admission_decide(artifact, &path.message, &path.sender)
                                     : (struct admission){.verdict = ADMISSION_ADMIT};
    bool admitted = admission.verdict == ADMISSION_ADMIT;
    if (admitted && route.agent != NO_AGENT) {
        path.agent = judge->expectations->program->agents.items[route.agent];
        path.trusted = route.trusted || admission.listed;
        path.main_session =
            str_is(arena_printf(judge->arena, "agent:%s:main", path.agent->manifest.id.ptr),
                   route.session_key);
        path.withheld_by_room = admission.withheld_tools;
        path.withheld_by_sender =
            admission_sender_withheld(artifact, route.agent, &path.message, &path.sender);
    }

    judge_route(judge, expect, &route, &admission);
    if (ast_bool(ast_get(expect, "admitted"), admitted) != admitted)
        fail(judge, "the sender is %sadmitted: %s", admitted ? "" : "not ", admission.reason);
    if (ast_bool(ast_get(expect, "trusted"), path.trusted) != path.trusted)
        fail(judge, "the sender is %strusted", path.trusted ? "" : "not ");
    judge_tools(judge, &path, ast_get(expect, "with"), true);
    judge_tools(judge, &path, ast_get(expect, "without"), false);
}

static void file_path(struct judge *judge, const struct reach_path *path)
{
    if (!path->agent)
        return;
    uint32_t all = judge->expectations->program->agents.count;
    *VEC_PUSH(judge->arena, &judge->by_agent[path->agent->number]) = path;
    *VEC_PUSH(judge->arena, &judge->by_agent[all]) = path;
}

static const struct paths *paths_to(struct judge *judge, const struct ast *agent)
{
    const struct expectations *expectations = judge->expectations;
    uint32_t all = expectations->program->agents.count;
    if (!judge->by_agent) {
        judge->by_agent = ARENA_ARRAY(judge->arena, struct paths, all + 1);
        judge->reach.incomplete |= !reach_analyse(&judge->reach, expectations->program);
        VEC_EACH (path, &judge->reach.paths)
            file_path(judge, *path);
        VEC_EACH (path, &judge->reach.delegated)
            file_path(judge, *path);
    }
    return &judge
                ->by_agent[agent ? artifact_find_agent(expectations->artifact,
                                                       route_agent_id(judge->arena, ast_str(agent)))
                                 : all];
}

static bool is_from(const struct reach_path *path, struct str senders)
{
    return str_is(senders, "guest")
               ? !path->trusted
               : str_is(senders, "sender") || str_is(senders, sender_kind_names[path->kind]);
}

/* True if no namespace is named. */
static bool uses_memory(const struct reach_path *path, const struct ast *name, bool to_write)
{
    VEC_EACH (grant, &path->agent->manifest.memory.shared) {
        if (str_eq_ascii_nocase(grant->name, ast_str(name)))
            return (grant->write || !to_write) &&
                   reach_tool_with(path, to_write ? WRITES_MEMORY : READS_MEMORY);
    }
    return !name;
}

static struct str describe_delegation(struct arena *arena, const struct reach_path *path)
{
    return path->via ? arena_printf(arena, " (%s)", delegation_describe(arena, path).ptr) : STR("");
}

static void judge_reach(struct judge *judge, const struct ast *node)
{
    const struct ast *target = ast_get(node, "reaches");
    const struct ast *some = ast_get(node, "some");
    struct str senders = ast_str(some ? some : ast_get(node, "no"));
    struct str channel = unicode_fold(judge->arena, ast_str(ast_get(target, "channel")));
    const struct ast *sandboxed = ast_get(target, "sandboxed");
    const struct ast *tool = ast_get(target, "tool");
    struct strs names = tool_names(judge->arena, tool);
    const struct paths *paths = paths_to(judge, ast_get(target, "agent"));
    uint32_t found = 0;
    VEC_EACH (each, paths) {
        const struct reach_path *path = *each;
        if (!is_from(path, senders) || (channel.len && !str_eq(channel, path->channel->name)) ||
            ast_bool(sandboxed, path->sandboxed) != path->sandboxed ||
            (tool && !has_any_tool(path, &names)) ||
            !uses_memory(path, ast_get(target, "reads"), false) ||
            !uses_memory(path, ast_get(target, "writes"), true))
            continue;
        if (some || found++ == PATHS_SHOWN)
            return;
        fail(judge, "this message reaches %s%s%s%s: %s", path->agent->manifest.id.ptr,
             tool ? " with " : "", ast_str(tool).ptr, describe_delegation(judge->arena, path).ptr,
             example_options(judge->arena, &path->message, &path->sender).ptr);
    }
    if (!found && judge->reach.incomplete)
        fail(judge, "undecided: the config has too many kinds of message to try them all");
    else if (some)
        fail(judge, "no %s does", senders.ptr);
}

void expectations_judge(struct expectations *expectations)
{
    struct judge judge = {.expectations = expectations, .arena = &expectations->file.arena};
    VEC_EACH (expectation, &expectations->all) {
        judge.current = expectation;
        if (ast_get(expectation->node, "message"))
            judge_message(&judge, expectation->node);
        else
            judge_reach(&judge, expectation->node);
        expectations->failed += expectation->failures.count > 0;
    }
    reach_release(&judge.reach);
}
