#include "compiler/migrate/migrate.h"

#include "compiler/config/paths.h"
#include "compiler/migrate/migration.h"

#include <ctype.h>

struct retirement {
    const char *at;
    const char *from;
    void (*apply)(const struct migration *migration, const struct retirement *row);
    const char *to; /* or advice */
    const char *values;
    void (*step)(const struct migration *migration);
};

/* Whether a value is one of a|b, as retired.def writes them. */
static bool is_one_of(const struct ast *node, struct str values)
{
    static const char *const kinds[] = {
        [AST_NULL] = "null", [AST_STRING] = "<string>", [AST_OBJECT] = "<object>"};
    const char *kind =
        ast_is(node, AST_BOOL) ? (ast_bool(node, false) ? "true" : "false") : kinds[ast_kind(node)];
    for (struct str value; values.len;) {
        str_cut(values, '|', &value, &values);
        if (str_is(value, "<any>") || (kind && str_is(value, kind)) ||
            (ast_is(node, AST_STRING) && str_eq(value, ast_written(node))))
            return true;
    }
    return false;
}

/* The new value that "old=new ..." gives a node, or nothing. */
static struct str changed_value(const struct migration *migration, const char *changes)
{
    for (struct str rest = str_from(changes); rest.len;) {
        struct str old;
        struct str new;
        str_cut(rest, ' ', &old, &rest);
        str_cut(old, '=', &old, &new);
        if (is_one_of(migration->node, old))
            return arena_copy(&migration->config->arena, new);
    }
    return STR("");
}

static enum ast_kind kind_of(struct str value)
{
    return paths_lists(STR("true|false"), value)  ? AST_BOOL
           : isdigit((unsigned char)value.ptr[0]) ? AST_NUMBER
           : value.ptr[0] == '['                  ? AST_ARRAY
                                                  : AST_STRING;
}

static void drop(const struct migration *migration, const struct retirement *row)
{
    migration_drop(migration, row->to);
}

static void ignore(const struct migration *migration, UNUSED const struct retirement *row)
{
    migration_ignore(migration, IGNORED_FATE);
}

static void drop_switch(const struct migration *migration, const struct retirement *row)
{
    struct migration setting = *migration;
    setting.node = ast_bool(migration->node, true) ? NULL : ast_get(migration->base, row->to);
    migration_drop(migration, NULL);
    if (setting.node)
        migration_ignore(&setting, "is dropped with the retired key that kept it off");
}

static void move(const struct migration *migration, const struct retirement *row)
{
    migration_move(migration, row->to);
}

static void append(const struct migration *migration, const struct retirement *row)
{
    migration_append(migration, row->to);
}

static void convert(const struct migration *migration, const struct retirement *row)
{
    struct config *config = migration->config;
    struct ast *node = migration->node;
    struct str value = changed_value(migration, row->values);
    if (!value.len)
        return;
    ast_mark(node, AST_KNOWN);
    if (!*row->to)
        migration_report(config, RULE_ID(retired_key), node, ast_span(node),
                         "the value %s is retired; it is now '%s'",
                         diag_quote(&config->diags, node), value.ptr);
    migration_rewrite(config, node, kind_of(value), value);
    if (*row->to)
        migration_move(migration, row->to);
}

static void to_milliseconds(const struct migration *migration, const struct retirement *row)
{
    struct config *config = migration->config;
    double seconds = ast_number(migration->node, 0);
    if (!(seconds > 0 && seconds < 1e12)) {
        migration_drop(migration, NULL);
        return;
    }
    migration_rewrite(config, migration->node, AST_NUMBER,
                      arena_printf(&config->arena, "%.15g", seconds * 1000));
    migration_move(migration, row->to);
}

static void imply(const struct migration *migration, const struct retirement *row)
{
    struct config *config = migration->config;
    struct str text = changed_value(migration, row->values);
    if (!text.len)
        return;
    struct ast *value = migration_make(migration, kind_of(text), text);
    struct str items =
        ast_is(value, AST_ARRAY) ? str_skip(str_first(text, text.len - 1), 1) : STR("");
    for (struct str item; items.len;) {
        str_cut(items, ',', &item, &items);
        ast_append(&config->pool, value,
                   migration_make(migration, AST_STRING, arena_copy(&config->arena, item)));
    }
    migration_put(migration, row->to, value);
}

static void step(const struct migration *migration, const struct retirement *row)
{
    row->step(migration);
}

static const struct retirement retirements[] = {
#define DROP(at, from) {at, from, drop, NULL, NULL, NULL},
#define DROP_IF(at, from, values) {at, from, drop, NULL, values, NULL},
#define REPLACED(at, from, advice) {at, from, drop, advice, NULL, NULL},
#define IGNORED(at, from) {at, from, ignore, NULL, NULL, NULL},
#define SWITCH(at, from, key) {at, from, drop_switch, key, NULL, NULL},
#define MOVE(at, from, to) {at, from, move, to, NULL, NULL},
#define MOVE_IF(at, from, to, values) {at, from, move, to, values, NULL},
#define APPEND(at, from, to) {at, from, append, to, NULL, NULL},
#define CONVERT(at, from, to, changes) {at, from, convert, to, changes, NULL},
#define SECONDS(at, from, to) {at, from, to_milliseconds, to, NULL, NULL},
#define IMPLY(at, from, to, changes) {at, from, imply, to, changes, NULL},
#define STEP(at, from, name) {at, from, step, NULL, NULL, migrate_##name},
#include "stdlib/prelude/schema/retired.def"
};

static void apply(struct migration migration, const struct retirement *row, struct arena *scratch)
{
    bool is_filtered = row->values && !strchr(row->values, '=');
    struct nodes found = paths_find(scratch, migration.base, row->from);
    VEC_EACH (node, &found) {
        migration.node = *node;
        bool is_damaged = ast_has(*node, AST_INVALID | AST_SUSPECT);
        if (!is_damaged && (!is_filtered || is_one_of(*node, str_from(row->values))))
            row->apply(&migration, row);
    }
}

void migrate(struct config *config, struct ast *root)
{
    for (size_t i = 0; i < COUNT_OF(retirements); i++) {
        const struct retirement *row = &retirements[i];
        AUTO(arena_release) struct arena scratch = {0};
        struct nodes bases = paths_find(&scratch, root, row->at);
        /* Most rows match nothing, which is quicker to find out for all bases together. */
        if (!paths_find_from(&scratch, &bases, row->from).count)
            continue;
        VEC_EACH (base, &bases)
            apply((struct migration){.config = config, .root = root, .base = *base}, row, &scratch);
    }
    if (!config->unparsable)
        migrate_ownership(config, root);
}
