#include "grammar/ast.h"

#include "grammar/ast_extra.h"
#include "grammar/json5_literal.h"
#include "stdlib/base/json_writer.h"

#include <math.h>
#include <stdlib.h>

double ast_number(const struct ast *node, double otherwise)
{
    return ast_is(node, AST_NUMBER) ? strtod(node->text, NULL) : otherwise;
}

struct str ast_written(const struct ast *node)
{
    return node && node->extra && node->extra->written.ptr ? node->extra->written : ast_str(node);
}

struct ast *ast_find(const struct ast *object, struct str key)
{
    if (!ast_is(object, AST_OBJECT))
        return NULL;
    if (object->extra && object->extra->members.capacity)
        return map_get(&object->extra->members, key);
    AST_EACH (member, object) {
        if (member->key_len == key.len &&
            (!key.len || (*member->key == *key.ptr && memcmp(member->key, key.ptr, key.len) == 0)))
            return member;
    }
    return NULL;
}

struct ast *ast_at(const struct ast *node, const char *path)
{
    while (node) {
        const char *end = strchrnul(path, '.');
        struct ast *member = ast_find(node, (struct str){path, (size_t)(end - path)});
        if (!*end)
            return member;
        node = member;
        path = end + 1;
    }
    return NULL;
}

struct span ast_span(const struct ast *node)
{
    return node ? (struct span){node->file, node->begin, node->end} : (struct span){0};
}

const struct ast *ast_origin(const struct ast *node)
{
    while (node && node->extra && node->extra->origin)
        node = node->extra->origin;
    return node;
}

const struct ast *ast_site(const struct ast *node)
{
    node = ast_origin(node);
    return node && node->extra && node->extra->includer ? node->extra->includer : node;
}

struct span ast_key_span(const struct sources *sources, const struct ast *node)
{
    node = ast_site(node);
    if (!node || node->key_begin == node->begin)
        return ast_span(node);
    struct span span = {node->file, node->key_begin, node->begin};
    span.end = span.begin + (uint32_t)json5_key_length(source_text(sources, span));
    return span;
}

static void add_path(struct buf *out, const struct ast *node)
{
    node = ast_origin(node);
    if (!node || !node->parent)
        return;
    add_path(out, node->parent);
    if (!node->key) {
        buf_printf(out, "[%u]", node->position);
        return;
    }
    if (out->len)
        buf_add_char(out, '.');
    buf_add(out, ast_key(node));
}

struct str ast_path(struct arena *arena, const struct ast *node)
{
    AUTO(buf_release) struct buf path = {0};
    add_path(&path, node);
    return arena_copy(arena, buf_str(&path));
}

void ast_put_path(struct buf *out, const struct ast *node)
{
    node = ast_origin(node);
    if (!node || !node->parent)
        return;
    ast_put_path(out, node->parent);
    if (node->key)
        json_put_str(out, NULL, ast_key(node));
    else
        json_put_int(out, NULL, node->position);
}

static void put_number(struct buf *out, const struct ast *node)
{
    if (ast_has(node, AST_INTEGER)) {
        json_put_raw(out, NULL, ast_str(node));
        return;
    }
    double value = ast_number(node, 0);
    AUTO(buf_release) struct buf text = {0};
    /* The fewest digits that read back as the same number. */
    for (int digits = 15; digits <= 17 && isfinite(value); digits++) {
        buf_truncate(&text, 0);
        buf_printf(&text, "%.*g", digits, value);
        if (strtod(text.data, NULL) == value)
            break;
    }
    json_put_raw(out, NULL, str_or(buf_str(&text), STR("null")));
}

void ast_put_json(struct buf *out, const struct ast *node)
{
    switch (ast_kind(node)) {
    case AST_ABSENT:
    case AST_NULL:
        json_put_raw(out, NULL, STR("null"));
        break;
    case AST_BOOL:
        json_put_bool(out, NULL, ast_bool(node, false));
        break;
    case AST_NUMBER:
        put_number(out, node);
        break;
    case AST_STRING:
        json_put_str(out, NULL, ast_str(node));
        break;
    case AST_ARRAY:
        json_open_array(out, NULL);
        AST_EACH (item, node)
            ast_put_json(out, item);
        json_close_array(out);
        break;
    case AST_OBJECT:
        json_open_object(out, NULL);
        AST_EACH (member, node) {
            json_put_key(out, ast_key(member));
            ast_put_json(out, member);
        }
        json_close_object(out);
        break;
    }
}

bool ast_equal(const struct ast *a, const struct ast *b)
{
    if (ast_kind(a) != ast_kind(b) || ast_count(a) != ast_count(b))
        return false;
    const struct ast *item = ast_first(b);
    AST_EACH (child, a) {
        if (!item || !ast_equal(child, child->key ? ast_find(b, ast_key(child)) : item))
            return false;
        item = item->next;
    }
    if (ast_is(a, AST_NUMBER))
        return strcmp(a->text, b->text) == 0 || ast_number(a, 0) == ast_number(b, 0);
    return ast_bool(a, false) == ast_bool(b, false) && str_eq(ast_written(a), ast_written(b));
}
