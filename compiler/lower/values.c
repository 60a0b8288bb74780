/* Reading values from the tree, and complaining about them. */
#include "compiler/diagnostics/privacy.h"
#include "compiler/lower/lower.h"

#include <stdlib.h>

static struct str memo_key(struct buf *room, const void *kind, struct str key)
{
    buf_add(room, NODE_KEY(kind));
    buf_add(room, key);
    return buf_str(room);
}

void *lower_recall(struct lowering *lowering, const void *kind, struct str key)
{
    AUTO(buf_release) struct buf room = {0};
    return map_get(&lowering->memos, memo_key(&room, kind, key));
}

void lower_remember(struct lowering *lowering, const void *kind, struct str key, void *value)
{
    AUTO(buf_release) struct buf room = {0};
    map_put(&lowering->memos, arena_copy(lowering->arena, memo_key(&room, kind, key)), value);
}

bool lower_recall_number(struct lowering *lowering, const void *kind, struct str key,
                         uint32_t *number)
{
    const uint32_t *known = lower_recall(lowering, kind, key);
    *number = known ? *known : 0;
    return known != NULL;
}

uint32_t lower_remember_number(struct lowering *lowering, const void *kind, struct str key,
                               uint32_t number)
{
    uint32_t *kept = ARENA_NEW(lowering->arena, uint32_t);
    *kept = number;
    lower_remember(lowering, kind, key, kept);
    return number;
}

VPRINTF_LIKE(5)
static struct diag *report_once(struct lowering *lowering, enum severity severity, const char *rule,
                                struct ast *node, const char *format, va_list args)
{
    if (ast_has(node, AST_INVALID) || lower_recall(lowering, rule, NODE_KEY(node)))
        return NULL;
    struct span span = ast_kind(node) >= AST_ARRAY && node->key
                           ? ast_key_span(&lowering->config->sources, node)
                           : ast_span(node);
    struct diag *diag = diag_vadd(lowering->diags, severity, rule, node, span, format, args);
    lower_remember(lowering, rule, NODE_KEY(node), diag);
    return diag;
}

struct diag *lower_error(struct lowering *lowering, const char *rule, struct ast *node,
                         const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct diag *diag = report_once(lowering, SEVERITY_ERROR, rule, node, format, args);
    va_end(args);
    return diag;
}

struct diag *lower_warning(struct lowering *lowering, const char *rule, struct ast *node,
                           const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct diag *diag = report_once(lowering, SEVERITY_WARNING, rule, node, format, args);
    va_end(args);
    return diag;
}

struct diag *lower_note(struct lowering *lowering, const char *rule, struct ast *node,
                        const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct diag *diag = report_once(lowering, SEVERITY_NOTE, rule, node, format, args);
    va_end(args);
    return diag;
}

struct diag *lower_unsupported(struct lowering *lowering, struct ast *node, const char *format, ...)
{
    if (!lowering->for_engine)
        return NULL;
    va_list args;
    va_start(args, format);
    struct diag *diag = report_once(lowering, SEVERITY_WARNING, "unsupported", node, format, args);
    va_end(args);
    return diag;
}

struct ast *lower_inherited(const struct lowering *lowering, const struct agent *agent,
                            const char *path)
{
    struct ast *own = ast_at(agent->node, path);
    return own ? own : ast_at(lowering->shared, path);
}

static void report_unset_variable(struct lowering *lowering, struct ast *node)
{
    struct str name = config_unset_variable(lowering->config, node);
    struct diag *diag =
        lower_error(lowering, "unset-variable", node,
                    "%.*s is not set, and this value goes into the artifact", STR_ARG(name));
    if (diag)
        diag_hint(lowering->diags, diag, "set it in the environment, in .env or in env.vars");
}

struct str lower_text(struct lowering *lowering, struct ast *node)
{
    if (ast_has(node, AST_UNSET) && lowering->config->purpose == CONFIG_FOR_COMPILE)
        report_unset_variable(lowering, node);
    return ast_str(node);
}

struct str lower_folded(struct lowering *lowering, struct ast *node)
{
    return node ? unicode_fold(lowering->arena, lower_text(lowering, node)) : STR("");
}

bool lower_holds_secret(struct lowering *lowering, struct ast *node)
{
    AST_EACH (child, node) {
        if (lower_holds_secret(lowering, child))
            return true;
    }
    if (ast_is(node, AST_STRING) && (ast_has(node, AST_SECRET) || privacy_is_secret(node)))
        return true;
    lower_text(lowering, node);
    return false;
}

struct strs lower_texts(struct lowering *lowering, struct ast *list)
{
    struct strs texts = {0};
    AST_EACH (item, list)
        strs_push(lowering->arena, &texts, lower_text(lowering, item));
    return texts;
}

/* Appends the parts of a path, less ".", empty ones and whatever a ".." undoes. */
static void add_path_parts(struct buf *out, struct str path)
{
    size_t floor = out->len;
    while (path.len) {
        struct str part;
        str_cut(path, '/', &part, &path);
        bool climbs = str_is(part, "..");
        if (climbs && out->len > floor) {
            buf_truncate(out, out->len - 1);
            buf_truncate(out, (size_t)((char *)memrchr(out->data, '/', out->len) - out->data) + 1);
        } else if (part.len && !str_is(part, ".") && !(climbs && str_is(buf_str(out), "/"))) {
            buf_add(out, part);
            buf_add_char(out, '/');
            floor = climbs ? out->len : floor;
        }
    }
}

struct str lower_path_text(struct lowering *lowering, struct ast *node, struct str path)
{
    static const struct str anchors[] = {STR_INIT("/"), STR_INIT("~/"),
                                         STR_INIT(PATH_STATE_PREFIX)};
    path = unicode_trim(path);
    if (!path.len)
        return STR("");
    if (lowering->for_engine && memchr(path.ptr, '\0', path.len))
        lower_error(lowering, "bad-path", node, "a path cannot hold a NUL character");
    if (str_is(path, "~"))
        path = STR("~/");

    struct str anchor = STR("./");
    for (size_t i = 0; i < COUNT_OF(anchors) && str_is(anchor, "./"); i++)
        anchor = str_consume(&path, anchors[i]) ? anchors[i] : anchor;
    if (str_is(anchor, "./") && !lowering->program->relative_path)
        lowering->program->relative_path = node;

    AUTO(buf_release) struct buf out = {0};
    buf_add(&out, anchor);
    add_path_parts(&out, path);
    struct str normal = str_first(buf_str(&out), out.len - (out.len > anchor.len));
    if (str_starts_with(buf_str(&out), STR("./../")))
        normal = normal.len == strlen("./..") ? STR("../") : str_skip(normal, 2);
    return arena_copy(lowering->arena, normal);
}

struct str lower_path(struct lowering *lowering, struct ast *node)
{
    return lower_path_text(lowering, node, lower_text(lowering, node));
}

struct str lower_path_join(struct lowering *lowering, struct str folder, struct str name)
{
    struct str parts[] = {folder, name};
    return strs_join(lowering->arena, &(struct strs){.items = parts, .count = COUNT_OF(parts)},
                     str_ends_with(folder, STR("/")) ? STR("") : STR("/"));
}

uint32_t lower_u32(const struct ast *node, uint32_t unit, uint32_t otherwise)
{
    double value = ast_number(node, 0) * unit;
    return value >= INT32_MAX ? INT32_MAX : value >= 1 ? (uint32_t)value : otherwise;
}

uint64_t lower_u64(const struct ast *node, uint64_t otherwise)
{
    double value = ast_number(node, 0);
    return value >= 0x1p63 ? INT64_MAX : value >= 1 ? (uint64_t)value : otherwise;
}

unsigned lower_enum(const struct ast *node, const char *const *names, unsigned otherwise)
{
    int value = node ? record_enum_value(names, ast_str(node)) : -1;
    return value < 0 ? otherwise : (unsigned)value;
}

uint32_t lower_seconds(struct str text, uint32_t bare_unit)
{
    const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1},         {"m", 60},
                 {"h", 3600},   {"d", 24 * 3600}, {"", bare_unit}};
    double total = 0;
    while (text.len) {
        char *end = NULL;
        double number = strtod(text.ptr, &end);
        if (end == text.ptr)
            return 0;
        text = str_skip(text, (size_t)(end - text.ptr));
        size_t unit = 0;
        while (!str_consume(&text, str_from(units[unit].suffix)))
            unit++;
        total += number * units[unit].seconds;
    }
    if (total > 0)
        return total < 1 ? 1 : total < UINT32_MAX ? (uint32_t)total : UINT32_MAX;
    return 0;
}

uint32_t lower_new_scope(struct lowering *lowering)
{
    return lowering->program->scope_count++;
}

void lower_add_item(struct lowering *lowering, uint32_t scope, struct str key, uint32_t value)
{
    *VEC_PUSH(lowering->arena, &lowering->program->list_items) =
        (struct list_item){scope, value, key};
}
