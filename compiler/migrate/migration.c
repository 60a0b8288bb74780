#include "compiler/migrate/migration.h"

struct diag *migration_report(struct config *config, const char *rule, const struct ast *node,
                              struct span span, const char *format, ...)
{
    enum severity severity = config->purpose == CONFIG_FOR_FIX   ? SEVERITY_NOTE
                             : config->target == TARGET_OPENCLAW ? SEVERITY_ERROR
                                                                 : SEVERITY_WARNING;
    va_list args;
    va_start(args, format);
    struct diag *diag = diag_vadd(&config->diags, severity, rule, node, span, format, args);
    va_end(args);
    if (config->purpose != CONFIG_FOR_FIX)
        diag->hint = STR("'occ fix' mends this");
    return diag;
}

static const char *key_of(struct config *config, const struct ast *node)
{
    return diag_quote_str(&config->diags, ast_key(ast_origin(node)));
}

static struct span key_span(const struct config *config, const struct ast *node)
{
    return ast_key_span(&config->sources, node);
}

static void record(struct config *config, const struct ast *node, bool is_removal)
{
    if (!ast_has(node, AST_SYNTHETIC))
        *VEC_PUSH(&config->arena, &config->changes) = (struct config_change){node, is_removal};
}

/* Leaves the node with its present place as its origin, ready to be put elsewhere. */
static void lift(struct config *config, struct ast *node)
{
    ast_set_origin(&config->pool, node, ast_snapshot(&config->pool, node));
    ast_detach(node);
    record(config, node, true);
}

static void discard(struct config *config, struct ast *node)
{
    lift(config, node);
    diags_allow_quoting(&config->diags, node);
}

static void prune(const struct migration *migration, struct ast *container)
{
    while (container != migration->base && !ast_count(container)) {
        struct ast *parent = container->parent;
        discard(migration->config, container);
        container = parent;
    }
}

void migration_remove(const struct migration *migration)
{
    discard(migration->config, migration->node);
    prune(migration, migration->node->parent);
}

void migration_drop(const struct migration *migration, const char *advice)
{
    struct config *config = migration->config;
    const struct ast *node = migration->node;
    migration_report(config, RULE_ID(retired_key), node, key_span(config, node),
                     "%s is retired, and its value is dropped%s%s", key_of(config, node),
                     advice ? "; " : "", advice ? advice : "");
    migration_remove(migration);
}

static void report_successor(const struct migration *migration, const char *now)
{
    struct config *config = migration->config;
    const struct ast *node = migration->node;
    migration_report(config, RULE_ID(retired_key), node, key_span(config, node),
                     "%s is retired; it is now %s", key_of(config, node), now);
}

void migration_supersede(const struct migration *migration, const char *now)
{
    report_successor(migration, now);
    migration_remove(migration);
}

void migration_ignore(const struct migration *migration, const char *fate)
{
    struct config *config = migration->config;
    enum severity severity = config->purpose == CONFIG_FOR_FIX ? SEVERITY_NOTE : SEVERITY_WARNING;
    diag_at_key(&config->diags, severity, RULE_ID(retired_key), migration->node, "%s %s",
                key_of(config, migration->node), fate);
    migration_remove(migration);
}

static void set_scalar(struct ast *node, enum ast_kind kind, struct str text)
{
    node->kind = (uint8_t)kind;
    if (kind == AST_BOOL)
        node->size = str_is(text, "true");
    else if (kind < AST_ARRAY)
        ast_set_text(node, text);
}

void migration_rewrite(struct config *config, struct ast *node, enum ast_kind kind, struct str text)
{
    ast_forget_written(node);
    node->flags &= (uint8_t) ~(AST_INTEGER | AST_SUBSTITUTED | AST_UNSET);
    set_scalar(node, kind, text);
    record(config, node, false);
}

static struct ast *synthetic(const struct migration *migration, struct ast *node)
{
    ast_mark(node, AST_SYNTHETIC);
    ast_set_origin(&migration->config->pool, node,
                   ast_snapshot(&migration->config->pool, migration->node));
    return node;
}

struct ast *migration_make(const struct migration *migration, enum ast_kind kind, struct str text)
{
    struct ast *node = ast_new(&migration->config->pool, kind, ast_span(migration->node));
    set_scalar(node, kind, text);
    return synthetic(migration, node);
}

struct ast *migration_copy(const struct migration *migration, const struct ast *value)
{
    struct ast_pool *pool = &migration->config->pool;
    if (ast_kind(value) < AST_ARRAY)
        return synthetic(migration, ast_snapshot(pool, value));
    struct ast *copy = migration_make(migration, ast_kind(value), STR(""));
    AST_EACH (child, value) {
        struct ast *child_copy = migration_copy(migration, child);
        if (child->key)
            ast_set_key(child_copy, ast_key(child));
        ast_append(pool, copy, child_copy);
    }
    return copy;
}

static void add_member(struct config *config, struct ast *object, struct str key, struct ast *value)
{
    ast_set_key(value, key);
    ast_append(&config->pool, object, value);
}

/* The keys of a "to", with $ filled in. */
struct route {
    struct ast *start;
    struct strs keys;
};

static struct route plan_route(const struct migration *migration, const char *to)
{
    struct arena *arena = &migration->config->arena;
    struct str path = str_from(to);
    struct route route = {.start =
                              str_consume(&path, STR("/")) ? migration->root : migration->base};
    do {
        struct str key;
        str_cut(path, '.', &key, &path);
        strs_push(arena, &route.keys,
                  str_is(key, "$") ? ast_key(migration->node) : arena_copy(arena, key));
    } while (path.len);
    return route;
}

static struct str last_key(const struct route *route)
{
    return route->keys.items[route->keys.count - 1];
}

/* Whether each key but the last leads to an object, or to nothing once the node has gone. */
static bool is_open(const struct route *route, const struct ast *leaving)
{
    const struct ast *at = route->start;
    for (uint32_t i = 0; at && at != leaving; at = ast_find(at, route->keys.items[i++])) {
        if (!ast_is(at, AST_OBJECT) || i + 1 == route->keys.count)
            return ast_is(at, AST_OBJECT);
    }
    return true;
}

/* The object that is to hold the last key. */
static struct ast *make_parents(const struct migration *migration, const struct route *route)
{
    struct ast *at = route->start;
    for (uint32_t i = 0; i + 1 < route->keys.count; i++) {
        struct str key = route->keys.items[i];
        if (!ast_find(at, key))
            add_member(migration->config, at, key, migration_make(migration, AST_OBJECT, STR("")));
        at = ast_find(at, key);
    }
    return at;
}

struct ast *migration_put(const struct migration *migration, const char *to, struct ast *value)
{
    struct route route = plan_route(migration, to);
    if (!is_open(&route, NULL))
        return NULL;
    struct ast *object = make_parents(migration, &route);
    if (!ast_find(object, last_key(&route)))
        add_member(migration->config, object, last_key(&route), value);
    return ast_find(object, last_key(&route));
}

/* Puts a lifted node under a key. What is there already wins, member by member. */
static void settle(struct config *config, struct ast *node, struct ast *object, struct str key)
{
    struct ast *rival = ast_find(object, key);
    if (!rival) {
        add_member(config, object, key, node);
        return;
    }
    if (ast_is(node, AST_OBJECT) && ast_is(rival, AST_OBJECT)) {
        for (struct ast *member; (member = ast_first(node));) {
            lift(config, member);
            settle(config, member, rival, ast_key(member));
        }
    } else if (!ast_equal(node, rival)) {
        struct diag *diag = migration_report(
            config, RULE_ID(retired_key), node, key_span(config, node),
            "the value of %s is dropped, since its new place has another", key_of(config, node));
        diag_also(&config->diags, diag, rival, "this one stays");
    }
    diags_allow_quoting(&config->diags, node);
}

/* Both places are spelt from where the route starts. */
static void report_move(const struct migration *migration, const struct route *route)
{
    struct config *config = migration->config;
    struct diags *diags = &config->diags;
    const struct ast *node = migration->node;
    struct str old = ast_key(node);
    for (const struct ast *at = node->parent; at != route->start && at->key; at = at->parent)
        old = arena_printf(&diags->arena, "%s.%s", at->key, old.ptr);
    migration_report(config, RULE_ID(retired_key), node, key_span(config, node),
                     "%s is retired; it is now %s", diag_quote_str(diags, old),
                     diag_quote_str(diags, strs_join(&diags->arena, &route->keys, STR("."))));
}

static void relocate(const struct migration *migration, const struct route *route)
{
    lift(migration->config, migration->node);
    settle(migration->config, migration->node, make_parents(migration, route), last_key(route));
}

void migration_move(const struct migration *migration, const char *to)
{
    struct route route = plan_route(migration, to);
    struct ast *parent = migration->node->parent;
    if (!is_open(&route, migration->node))
        return;
    report_move(migration, &route);
    relocate(migration, &route);
    prune(migration, parent);
}

void migration_move_as(const struct migration *migration, const char *to, const char *now)
{
    struct route route = plan_route(migration, to);
    if (!is_open(&route, migration->node))
        return;
    report_successor(migration, now);
    relocate(migration, &route);
}

void migration_append(const struct migration *migration, const char *to)
{
    struct ast *items = migration->node;
    if (!ast_is(items, AST_ARRAY))
        return;
    struct ast *array = migration_put(migration, to, migration_make(migration, AST_ARRAY, STR("")));
    if (!ast_is(array, AST_ARRAY))
        return;
    struct route route = plan_route(migration, to);
    report_move(migration, &route);
    for (struct ast *item; (item = ast_first(items));) {
        lift(migration->config, item);
        ast_append(&migration->config->pool, array, item);
    }
    migration_remove(migration);
}
