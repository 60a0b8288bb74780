/* An agent's script skills, and where it finds SKILL.md folders. */
#include "compiler/lower/lower.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/prelude/tools.h"

/* What every provider accepts as the name of a tool. */
#define TOOL_NAME_CHARS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
enum { TOOL_NAME_MAX = 64 };

static void put_property(struct lowering *lowering, struct buf *out, struct ast *parameter)
{
    struct str type = str_or(ast_str(ast_get(parameter, "type")), STR("string"));
    json_put_key(out, ast_key(parameter));
    json_open_object(out, NULL);
    json_put_str(out, "type", type);
    if (str_is(type, "array")) /* OpenAI refuses an array without it */
        json_put_raw(out, "items", STR("{}"));
    if (ast_get(parameter, "description"))
        json_put_str(out, "description", lower_text(lowering, ast_get(parameter, "description")));
    if (ast_get(parameter, "enum")) {
        AUTO(buf_release) struct buf values = {0};
        ast_put_json(&values, ast_get(parameter, "enum"));
        json_put_raw(out, "enum", buf_str(&values));
    }
    json_close_object(out);
}

static struct str parameters_schema(struct lowering *lowering, struct ast *parameters)
{
    AUTO(buf_release) struct buf out = {0};
    json_open_object(&out, NULL);
    json_put_str(&out, "type", STR("object"));
    json_open_object(&out, "properties");
    AST_EACH (parameter, parameters)
        put_property(lowering, &out, parameter);
    json_close_object(&out);
    json_open_array(&out, "required");
    AST_EACH (parameter, parameters) {
        if (ast_bool(ast_get(parameter, "required"), false))
            json_put_str(&out, NULL, ast_key(parameter));
    }
    json_close_array(&out);
    json_put_bool(&out, "additionalProperties", false);
    json_close_object(&out);
    return arena_copy(lowering->arena, buf_str(&out));
}

static void check_name(struct lowering *lowering, struct ast *node, struct map *taken)
{
    struct str name = ast_str(node);
    bool is_built_in = false;
    for (unsigned id = 0; id < TOOL_COUNT; id++)
        is_built_in |= str_eq_ascii_nocase(name, builtin_tools[id].name);
    if (name.len > TOOL_NAME_MAX || !name.len || strspn(name.ptr, TOOL_NAME_CHARS) != name.len)
        lower_error(lowering, "bad-skill", node,
                    "a skill's name is 1 to %d letters, digits, '_' or '-'", TOOL_NAME_MAX);
    else if (is_built_in || map_get(taken, name))
        lower_error(lowering, "bad-skill", node, "%s is the name of %s",
                    diag_quote(lowering->diags, node),
                    is_built_in ? "a built-in tool" : "another skill of this agent");
    map_put(taken, name, node);
}

static void add_script(struct lowering *lowering, struct agent *agent, struct ast *node)
{
    struct script_skill skill = {.name = lower_text(lowering, ast_get(node, "name"))};
    skill.description = lower_text(lowering, ast_get(node, "description"));
    skill.script = lower_path(lowering, ast_get(node, "script"));
    skill.parameters = parameters_schema(lowering, ast_get(node, "parameters"));
    skill.network = ast_bool(ast_get(node, "network"), false);
    skill.timeout_ms = lower_u32(ast_get(node, "timeout"), 1000, DEFAULT_SKILL_TIMEOUT_MS);
    lower_named_secrets(lowering, ast_get(node, "env"), &skill.env);
    *VEC_PUSH(lowering->arena, &agent->manifest.skills) = skill;

    if (!lower_recall(lowering, &lowering->skill_names, skill.name)) {
        lower_remember(lowering, &lowering->skill_names, skill.name, node);
        strs_push(lowering->arena, &lowering->skill_names, skill.name);
    }
}

static void lower_search(struct lowering *lowering, struct manifest *manifest)
{
    struct skill_search *search = &manifest->skill_search;
    for (const struct str *folder = workspace_skill_folders; folder->len; folder++)
        strs_push(lowering->arena, &search->folders,
                  lower_path_join(lowering, manifest->workspace, *folder));
    for (const struct str *folder = common_skill_folders; folder->len; folder++)
        strs_push(lowering->arena, &search->folders, *folder);
    AST_EACH (node, ast_at(lowering->root, "skills.load.extraDirs")) {
        struct str folder = lower_path(lowering, node);
        if (folder.len)
            strs_push(lowering->arena, &search->folders, folder);
    }
    AST_EACH (entry, ast_at(lowering->root, "skills.entries")) {
        if (!ast_bool(ast_get(entry, "enabled"), true))
            strs_push(lowering->arena, &search->disabled, ast_key(entry));
    }
}

void lower_skills(struct lowering *lowering, struct agent *agent)
{
    AUTO(map_release) struct map taken = {0};
    struct skill_search *search = &agent->manifest.skill_search;
    struct ast *list = lower_inherited(lowering, agent, "skills");
    AST_EACH (item, list) {
        if (ast_is(item, AST_STRING)) {
            strs_push(lowering->arena, &search->listed, lower_text(lowering, item));
        } else if (ast_is(ast_get(item, "name"), AST_STRING)) {
            check_name(lowering, ast_get(item, "name"), &taken);
            add_script(lowering, agent, item);
        }
    }
    /* Scripts alone do not hide the SKILL.md folders; names, or an empty list, do. */
    search->only_listed = list && (search->listed.count || !ast_count(list));
    lower_search(lowering, &agent->manifest);
}
