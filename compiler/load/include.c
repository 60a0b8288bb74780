/* $include. Files merge in order and the sibling keys go on top: objects merge deeply, arrays are
 * joined, and of anything else the later value wins. */
#include "compiler/load/read.h"

#include "grammar/json5.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#define INCLUDE_KEY "$include"

enum { MAX_LEVELS = 10, MAX_FILES = 50000, MAX_FILE_MIB = 2 };

struct includer {
    struct config *config;
    struct strs roots;                /* the folders that files may lie in, with links resolved */
    struct str chain[MAX_LEVELS + 1]; /* the real paths of the files being expanded */
    size_t level;
    size_t total_bytes;
    bool exhausted; /* a limit on the whole config was reached */
};

static void expand(struct includer *includer, struct ast *node, unsigned depth);

PRINTF_LIKE(4)
static bool refuse(struct includer *includer, const char *rule, const struct ast *node,
                   const char *format, ...)
{
    va_list args;
    va_start(args, format);
    diag_vadd(&includer->config->diags, SEVERITY_ERROR, rule, node, ast_span(node), format, args);
    va_end(args);
    includer->config->unparsable = true;
    return false;
}

/* Empty, with errno set, if there is no such file. */
static struct str real_path(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_copy(arena, str_from(resolved)) : STR("");
}

static void add_root(struct includer *includer, struct str folder)
{
    struct arena *arena = &includer->config->arena;
    struct str home = str_consume(&folder, STR("~")) ? str_from(getenv("HOME")) : STR("");
    struct str root = real_path(arena, ARENA_CONCAT(arena, home, folder).ptr);
    if (root.len)
        strs_push(arena, &includer->roots, root);
}

static bool is_under_a_root(const struct includer *includer, struct str path)
{
    VEC_EACH (root, &includer->roots) {
        if (path_within(path, *root))
            return true;
    }
    return false;
}

static bool may_include(struct includer *includer, const struct ast *name, struct str real)
{
    const char *rule = RULE_ID(include);
    for (size_t i = 0; i <= includer->level; i++) {
        if (str_eq(includer->chain[i], real))
            return refuse(includer, rule, name, "this file includes itself");
    }
    if (includer->level == MAX_LEVELS)
        return refuse(includer, rule, name, "includes are nested more than %d deep", MAX_LEVELS);
    if (!is_under_a_root(includer, real))
        return refuse(includer, rule, name,
                      "this file is outside the config's folder and OPENCLAW_INCLUDE_ROOTS");
    struct stat status;
    if (stat(real.ptr, &status) != 0 || !S_ISREG(status.st_mode))
        return refuse(includer, rule, name, "this is not a regular file");
    if (status.st_nlink > 1)
        return refuse(includer, rule, name, "a file with hard links cannot be included");
    if ((size_t)status.st_size > MAX_FILE_MIB * MIB)
        return refuse(includer, rule, name, "this file is over %d MiB", MAX_FILE_MIB);
    includer->total_bytes += (size_t)status.st_size;
    includer->exhausted = includer->total_bytes > CONFIG_MAX_BYTES ||
                          includer->config->sources.files.count >= MAX_FILES;
    return !includer->exhausted ||
           refuse(includer, RULE_ID(too_large), name,
                  "with its includes, the config is over %zu MiB or %d files",
                  CONFIG_MAX_BYTES / MIB, MAX_FILES);
}

static struct str path_beside(struct config *config, const struct ast *name)
{
    struct str path = ast_str(name);
    struct str folder = path_folder(source_of(&config->sources, ast_span(name))->path);
    if (str_starts_with(path, STR("/")))
        return path;
    str_consume(&path, STR("./"));
    if (str_is(folder, ".") && !str_is(path, "-"))
        return path;
    return arena_printf(&config->arena, "%.*s/%s", STR_ARG(folder), path.ptr);
}

static struct source *open_source(struct includer *includer, const struct ast *name)
{
    struct config *config = includer->config;
    struct str path = path_beside(config, name);
    struct str real = real_path(&config->arena, path.ptr);
    if (!real.len) {
        refuse(includer, RULE_ID(include), name, "cannot read %s: %s", path.ptr, strerror(errno));
        return NULL;
    }
    if (!may_include(includer, name, real))
        return NULL;
    AUTO(buf_release) struct buf text = {0};
    struct error error;
    if (!read_text(config, path.ptr, MAX_FILE_MIB * MIB, &text, &error)) {
        refuse(includer, RULE_ID(include), name, "%s", error.message);
        return NULL;
    }
    includer->chain[includer->level + 1] = real;
    struct source *source = sources_add(&config->sources, path, &text);
    source->included_at = ast_span(name);
    return source;
}

/* The expanded value of the file that a node names, or NULL after an error. */
static struct ast *load(struct includer *includer, struct ast *name, unsigned depth)
{
    ast_mark(name, AST_KNOWN);
    if (!ast_is(name, AST_STRING) || strlen(name->text) != name->size) {
        refuse(includer, RULE_ID(include), name, "expected a path, or an array of paths");
        return NULL;
    }
    struct source *source = includer->exhausted ? NULL : open_source(includer, name);
    struct ast *value = source ? read_tree(includer->config, source) : NULL;
    if (value) {
        includer->level++;
        expand(includer, value, depth);
        includer->level--;
    }
    return value;
}

static void merge(struct ast_pool *pool, struct ast *base, struct ast *top)
{
    if (base->kind != top->kind || base->kind < AST_ARRAY) {
        ast_assign(base, top);
        return;
    }
    ast_mark(base, top->flags & AST_INVALID);
    for (struct ast *child = ast_take_children(top), *next; child; child = next) {
        next = child->next;
        struct ast *earlier = child->key ? ast_find(base, ast_key(child)) : NULL;
        if (earlier)
            merge(pool, earlier, child);
        else
            ast_append(pool, base, child);
    }
}

static struct ast *load_all(struct includer *includer, struct ast *names, unsigned depth)
{
    if (!ast_is(names, AST_ARRAY))
        return load(includer, names, depth);
    struct ast_pool *pool = &includer->config->pool;
    struct ast *merged = NULL;
    bool complete = true;
    AST_EACH (name, names) {
        struct ast *value = load(includer, name, depth);
        complete &= value != NULL;
        if (value && merged)
            merge(pool, merged, value);
        else if (value)
            merged = value;
    }
    if (!complete)
        return NULL;
    return merged ? merged : ast_new(pool, AST_OBJECT, ast_span(names->parent));
}

static void replace(struct includer *includer, struct ast *object, struct ast *names,
                    unsigned depth)
{
    struct config *config = includer->config;
    struct ast *value = load_all(includer, names, depth);
    if (value && object->size && !ast_is(value, AST_OBJECT)) {
        refuse(includer, RULE_ID(include), names,
               "with other keys beside it, an $include must give an object");
        value = NULL;
    }
    if (!value) {
        ast_mark(object, AST_INVALID);
        object->kind = object->size ? AST_OBJECT : AST_ABSENT;
        return;
    }
    const struct ast *site = ast_snapshot(&config->pool, object);
    if (object->size)
        merge(&config->pool, value, object);
    ast_assign(object, value);
    ast_set_includer(&config->pool, object, site);
}

static void expand(struct includer *includer, struct ast *node, unsigned depth)
{
    if (ast_kind(node) < AST_ARRAY || includer->exhausted)
        return;
    if (depth == JSON5_MAX_DEPTH) {
        refuse(includer, RULE_ID(too_large), node,
               "with the includes, values are nested more than %d levels deep", JSON5_MAX_DEPTH);
        ast_take_children(node);
        return;
    }
    struct ast *names = ast_get(node, INCLUDE_KEY);
    if (names) {
        ast_detach(names);
        diags_allow_quoting(&includer->config->diags, names);
    }
    AST_EACH (child, node)
        expand(includer, child, depth + 1);
    if (names)
        replace(includer, node, names, depth);
}

void read_includes(struct config *config, struct ast *root)
{
    const struct source *first = config->sources.files.items[0];
    /* The key can also be spelt with an escape. */
    struct str text = buf_str(&first->text);
    if (!str_contains(text, STR(INCLUDE_KEY)) && !str_contains(text, STR("\\")))
        return;
    struct includer includer = {.config = config, .total_bytes = text.len};
    includer.chain[0] = real_path(&config->arena, first->path.ptr);
    add_root(&includer, config->folder);
    struct str folder;
    for (struct str rest = str_from(getenv("OPENCLAW_INCLUDE_ROOTS")); rest.len;) {
        str_cut(rest, ':', &folder, &rest);
        add_root(&includer, folder);
    }
    expand(&includer, root, 0);
    config->structure_lost |= includer.exhausted;
}
