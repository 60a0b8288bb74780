/* session.identityLinks: several ids of one person, under one name. */
#include "compiler/lower/lower.h"
#include "stdlib/artifact/index.h"

#include <stdlib.h>

struct link {
    uint64_t order;
    struct ast *node;
};

/* JavaScript lists an object's array indices first, ascending, and then the rest as written. */
static uint64_t order_of(struct str name, uint32_t position)
{
    uint64_t number = 0;
    bool is_index =
        str_to_uint(name, UINT32_MAX - 1, &number) && (name.len == 1 || name.ptr[0] != '0');
    return is_index ? number : (uint64_t)UINT32_MAX + position;
}

static int compare_order(const void *left, const void *right)
{
    const struct link *a = left;
    const struct link *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

static void add_link(struct lowering *lowering, struct ast *node)
{
    struct strs *names = &lowering->program->link_names;
    struct str name = unicode_fold(lowering->arena, ast_key(node));
    if (name.len > ROUTE_FIELD_MAX || memchr(name.ptr, '\0', name.len)) {
        lower_warning(lowering, "bad-link", node,
                      "this link is ignored: a name has at most %d bytes, and no NUL character",
                      ROUTE_FIELD_MAX);
    } else if (name.len) {
        AST_EACH (id, node)
            lower_add_item(lowering, SCOPE_LINKS, lower_folded(lowering, id), names->count);
        strs_push(lowering->arena, names, name);
    }
}

void lower_identity_links(struct lowering *lowering)
{
    struct ast *source = ast_at(lowering->root, "session.identityLinks");
    struct link *links = ARENA_ARRAY(lowering->arena, struct link, ast_count(source));
    uint32_t count = 0;
    AST_EACH (node, source) {
        links[count] = (struct link){order_of(ast_key(node), count), node};
        count++;
    }
    qsort(links, count, sizeof *links, compare_order);
    for (uint32_t i = 0; i < count; i++)
        add_link(lowering, links[i].node);
}
