#include "engine/gateway/api/client_tools.h"

#include "engine/tools/tool_name.h"
#include "stdlib/base/unicode.h"

/* Chat completions nest a thing's members under the name of its type, and Responses do not. */
static struct json_object *members_of(struct json_object *thing, const char *type)
{
    if (!str_is(json_get_str(thing, "type"), type))
        return NULL;
    struct json_object *nested = json_get(thing, type);
    return nested ? nested : thing;
}

static const struct tool_spec *find_tool(const struct tool_specs *tools, struct str name)
{
    VEC_EACH (tool, tools) {
        if (str_eq(tool->name, name))
            return tool;
    }
    return NULL;
}

/* Providers demand the two members that a client may leave out. */
static bool read_schema(struct json_object *given, struct arena *arena, struct str *text,
                        struct error *error)
{
    AUTO(json_release)
    struct json_object *schema =
        given ? json_object_get(given) : allocated(json_object_new_object());
    struct json_object *type = json_get(schema, "type");
    struct json_object *properties = json_get(schema, "properties");
    if (!json_object_is_type(schema, json_type_object) ||
        (type && !str_is(json_str(type), "object")))
        return error_set(error, "parameters must be a JSON Schema of type \"object\"");
    if (properties && !json_object_is_type(properties, json_type_object))
        return error_set(error, "parameters.properties must be an object");
    if (!type)
        json_object_object_add(schema, "type", allocated(json_object_new_string("object")));
    if (!properties)
        json_object_object_add(schema, "properties", allocated(json_object_new_object()));
    *text = arena_copy(arena, json_text(schema));
    return true;
}

static bool read_function(struct json_object *entry, struct arena *arena, struct tool_specs *tools,
                          struct error *error)
{
    struct json_object *function = members_of(entry, "function");
    if (!function)
        return error_set(error, "type must be \"function\"; any other tool is the agent's own");
    struct str name = json_get_str(function, "name");
    struct tool_spec tool = {.name = tool_name_plain(arena, name),
                             .description =
                                 arena_copy(arena, json_get_str(function, "description"))};
    if (!name.len || !str_eq(name, tool.name))
        return error_set(error, "name must be 1 to %d letters, digits, \"_\" or \"-\"",
                         TOOL_NAME_MAX);
    if (find_tool(tools, name))
        return error_set(error, "another tool is already named \"%s\"", name.ptr);
    if (!read_schema(json_get(function, "parameters"), arena, &tool.parameters, error))
        return false;
    *VEC_PUSH(arena, tools) = tool;
    return true;
}

static bool allow_tool(struct json_object *entry, const struct tool_specs *tools,
                       struct arena *arena, struct tool_specs *allowed, struct error *error)
{
    struct str name = json_get_str(members_of(entry, "function"), "name");
    const struct tool_spec *tool = find_tool(tools, name);
    if (!tool)
        return error_set(error, "tools has no function named \"%.*s\"",
                         STR_ARG(utf8_first_bytes(name, TOOL_NAME_MAX)));
    if (!find_tool(allowed, name))
        *VEC_PUSH(arena, allowed) = *tool;
    return true;
}

static bool demand_call(struct arena *arena, struct turn_request *turn, struct error *error)
{
    struct strs names = {0};
    VEC_EACH (tool, &turn->client_tools)
        strs_push(arena, &names, tool->name);
    if (!names.count)
        return error_set(error, "a call is required, but no tool is offered");
    turn->extra_prompt =
        ARENA_CONCAT(arena, turn->extra_prompt, turn->extra_prompt.len ? STR("\n\n") : STR(""),
                     STR("Do not answer in words. You must call "),
                     names.count > 1 ? STR("one of these tools: ") : STR("this tool: "),
                     strs_join(arena, &names, STR(", ")), STR("."));
    return true;
}

static bool apply_choice(struct json_object *choice, const struct tool_specs *tools,
                         struct arena *arena, struct turn_request *turn, struct error *error)
{
    if (members_of(choice, "function"))
        return allow_tool(choice, tools, arena, &turn->client_tools, error) &&
               demand_call(arena, turn, error);
    struct json_object *subset = members_of(choice, "allowed_tools");
    struct json_object *allowed = json_get(subset, "tools");
    struct str mode = subset ? json_get_str(subset, "mode") : json_str(choice);
    if (str_is(mode, "none"))
        return true;
    if (choice && !str_is(mode, "auto") && !str_is(mode, "required"))
        return error_set(error, "it must be \"auto\", \"none\", \"required\" or a function");
    if (!subset)
        turn->client_tools = *tools;
    for (size_t i = 0; i < json_count(allowed); i++) {
        if (!allow_tool(json_at(allowed, i), tools, arena, &turn->client_tools, error))
            return false;
    }
    return !str_is(mode, "required") || demand_call(arena, turn, error);
}

bool client_tools_read(struct json_object *body, struct arena *arena, struct turn_request *turn,
                       struct error *error)
{
    struct json_object *entries = json_get(body, "tools");
    if (entries && !json_object_is_type(entries, json_type_array))
        return error_set(error, "tools must be a list");
    if (json_count(entries) > TOOLS_MAX_OFFERED)
        return error_set(error, "a request can have at most %d tools", TOOLS_MAX_OFFERED);
    struct tool_specs tools = {0};
    for (size_t i = 0; i < json_count(entries); i++) {
        if (!read_function(json_at(entries, i), arena, &tools, error))
            return error_wrap(error, "tools[%zu]", i);
    }
    return apply_choice(json_get(body, "tool_choice"), &tools, arena, turn, error) ||
           error_wrap(error, "tool_choice");
}
