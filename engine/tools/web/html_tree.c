#include "engine/tools/web/html_tree.h"

#include <setjmp.h>

#define MAX_TREE_BYTES (160 * MIB)

/* gumbo cannot be told that memory has run out, but it keeps no state outside what it allocates, so
 * its allocator can jump out of it. */
struct budget {
    struct arena *arena;
    size_t bytes;
    jmp_buf spent;
};

static void *allocate(void *context, size_t size)
{
    struct budget *budget = context;
    budget->bytes += size;
    if (budget->bytes > MAX_TREE_BYTES)
        longjmp(budget->spent, 1);
    return arena_alloc(budget->arena, 1, size);
}

static void leave_to_arena(UNUSED void *context, UNUSED void *memory)
{
}

const GumboNode *html_parse(struct arena *arena, struct str utf8, struct error *error)
{
    struct budget budget = {.arena = arena};
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = leave_to_arena;
    options.userdata = &budget;
    options.max_errors = 0;
    if (setjmp(budget.spent)) {
        error_format(error, 0, "it needs more than %zu MiB of memory", MAX_TREE_BYTES / MIB);
        return NULL;
    }
    return gumbo_parse_with_options(&options, str_ptr(utf8), utf8.len)->root;
}

GumboTag html_tag(const GumboNode *node)
{
    return node->type == GUMBO_NODE_ELEMENT ? node->v.element.tag : GUMBO_TAG_LAST;
}

const char *html_attribute(const GumboNode *node, const char *name)
{
    const GumboAttribute *attribute = node->type == GUMBO_NODE_ELEMENT
                                          ? gumbo_get_attribute(&node->v.element.attributes, name)
                                          : NULL;
    return attribute ? attribute->value : NULL;
}

static const GumboNode *child_at(const GumboNode *node, size_t index)
{
    bool exists = node->type == GUMBO_NODE_ELEMENT && index < node->v.element.children.length;
    return exists ? node->v.element.children.data[index] : NULL;
}

const GumboNode *html_first_child(const GumboNode *node)
{
    return child_at(node, 0);
}

const GumboNode *html_next_sibling(const GumboNode *node)
{
    return child_at(node->parent, node->index_within_parent + 1);
}

const GumboNode *html_next(const GumboNode *node, const GumboNode *root)
{
    const GumboNode *next = html_first_child(node);
    for (; !next && node != root; node = node->parent)
        next = html_next_sibling(node);
    return next;
}

const GumboNode *html_find(const GumboNode *root, GumboTag tag)
{
    const GumboNode *node = html_next(root, root);
    while (node && html_tag(node) != tag)
        node = html_next(node, root);
    return node;
}
