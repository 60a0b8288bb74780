#include "grammar/ast_edit.h"

#include "grammar/ast_extra.h"

/* Up to this many children, walking the list is quicker than keeping an index. */
enum { SMALL_CONTAINER = 16 };

void ast_pool_release(struct ast_pool *pool)
{
    for (struct ast_extra *extra = pool->indexed; extra; extra = extra->next_indexed)
        map_release(&extra->members);
    pool->indexed = NULL;
    arena_release(&pool->arena);
}

struct ast *ast_new(struct ast_pool *pool, enum ast_kind kind, struct span span)
{
    struct ast *node = ARENA_NEW(&pool->arena, struct ast);
    node->kind = (uint8_t)kind;
    node->file = (uint16_t)span.file;
    node->key_begin = node->begin = span.begin;
    node->end = span.end;
    return node;
}

static struct ast_extra *extra_of(struct ast_pool *pool, struct ast *node)
{
    if (!node->extra)
        node->extra = ARENA_NEW(&pool->arena, struct ast_extra);
    return node->extra;
}

struct ast *ast_snapshot(struct ast_pool *pool, const struct ast *node)
{
    struct ast *copy = ARENA_NEW(&pool->arena, struct ast);
    *copy = *node;
    copy->next = NULL;
    copy->extra = NULL;
    if (node->extra)
        *extra_of(pool, copy) = (struct ast_extra){.origin = node->extra->origin,
                                                   .includer = node->extra->includer,
                                                   .written = node->extra->written};
    return copy;
}

void ast_substitute(struct ast_pool *pool, struct ast *node, struct str text)
{
    struct str written = ast_written(node);
    extra_of(pool, node)->written = written;
    ast_set_text(node, text);
}

void ast_set_origin(struct ast_pool *pool, struct ast *node, const struct ast *origin)
{
    extra_of(pool, node)->origin = origin;
}

void ast_set_includer(struct ast_pool *pool, struct ast *node, const struct ast *includer)
{
    extra_of(pool, node)->includer = includer;
}

static void index_members(struct ast_pool *pool, struct ast *object)
{
    struct ast_extra *extra = extra_of(pool, object);
    extra->next_indexed = pool->indexed;
    pool->indexed = extra;
    AST_EACH (member, object)
        map_put(&extra->members, ast_key(member), member);
}

static struct map *index_of(const struct ast *container)
{
    struct ast_extra *extra = container->extra;
    return extra && extra->members.capacity ? &extra->members : NULL;
}

void ast_append(struct ast_pool *pool, struct ast *container, struct ast *child)
{
    struct ast *last = container->extra ? container->extra->last : NULL;
    struct ast **link = last ? &last->next : &container->first;
    while (*link)
        link = &(*link)->next;
    *link = child;
    child->parent = container;
    child->next = NULL;
    if (container->kind == AST_ARRAY) {
        child->key = NULL;
        child->position = container->size;
    }
    if (++container->size > SMALL_CONTAINER)
        extra_of(pool, container)->last = child;
    if (index_of(container))
        map_put(index_of(container), ast_key(child), child);
    else if (container->kind == AST_OBJECT && container->size > SMALL_CONTAINER)
        index_members(pool, container);
}

void ast_assign(struct ast *node, const struct ast *value)
{
    struct ast place = *node;
    *node = *value;
    node->parent = place.parent;
    node->next = place.next;
    node->key = place.key;
    node->key_len = place.key_len;
    AST_EACH (child, node)
        child->parent = node;
}

void ast_detach(struct ast *child)
{
    struct ast *container = child->parent;
    struct ast **link = &container->first;
    while (*link != child)
        link = &(*link)->next;
    *link = child->next;
    container->size--;
    if (container->extra && container->extra->last == child)
        container->extra->last = NULL;
    if (index_of(container))
        map_remove(index_of(container), ast_key(child));
}

struct ast *ast_take_children(struct ast *container)
{
    struct ast *first = container->first;
    for (struct ast *child = first; child && index_of(container); child = child->next)
        map_remove(index_of(container), ast_key(child));
    if (container->extra)
        container->extra->last = NULL;
    container->first = NULL;
    container->size = 0;
    return first;
}

void ast_forget_written(struct ast *node)
{
    if (node->extra)
        node->extra->written = (struct str){0};
}
