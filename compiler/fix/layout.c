#include "compiler/fix/layout.h"

#include "compiler/diagnostics/privacy.h"
#include "grammar/json5.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

/* Passes over space and comments, though not over a line end if asked. *kept is where the last
 * comment ended. */
static uint32_t skip_trivia(const struct source *source, uint32_t at, bool within_line,
                            uint32_t *kept)
{
    for (*kept = at;;) {
        struct str rest = str_skip(buf_str(&source->text), at);
        int32_t c = utf8_next(&rest);
        if (c == '/')
            *kept = at = source->comments.items[source_first_comment(source, at)].end;
        else if (unicode_is_space(c) && !(within_line && (c == '\n' || c == '\r')))
            at = (uint32_t)(source->text.len - rest.len);
        else
            return at;
    }
}

static void cut_tail(const struct source *source, struct slot *slot)
{
    uint32_t kept = 0;
    uint32_t at = skip_trivia(source, slot->written->end, false, &kept);
    slot->comma = source->text.data[at] == ',' ? at : 0;
    uint32_t start = slot->comma ? at + 1 : slot->written->end;
    char next = source->text.data[skip_trivia(source, start, true, &kept)];
    /* A comment with a member after it on the line is about that member. */
    slot->tail_end = strchr("\r\n}]", next) ? kept : start;
}

static int by_offset(const void *left, const void *right)
{
    uint32_t a = ((const struct slot *)left)->written->key_begin;
    uint32_t b = ((const struct slot *)right)->written->key_begin;
    return (a > b) - (a < b);
}

static struct layout *open_slot(struct layouts *layouts, struct slot *outer)
{
    if (outer->inner)
        return outer->inner;
    struct arena *arena = &layouts->pool.arena;
    struct layout *layout = outer->inner = ARENA_NEW(arena, struct layout);
    const struct source *source = source_of(&layouts->config->sources, ast_span(outer->written));
    AST_EACH (child, outer->written)
        VEC_PUSH(arena, &layout->slots)->written = child;
    /* A duplicate key is out of order. The value that it replaced stays, as part of a lead. */
    if (layout->slots.count)
        qsort(layout->slots.items, layout->slots.count, sizeof(struct slot), by_offset);
    uint32_t at = outer->written->begin + 1;
    VEC_EACH (slot, &layout->slots) {
        slot->lead = at;
        cut_tail(source, slot);
        at = slot->tail_end;
    }
    return layout;
}

static struct slot *root_slot(struct layouts *layouts, uint32_t file)
{
    struct slot **root = &layouts->roots[file - 1];
    if (!*root) {
        struct sources *sources = &layouts->config->sources;
        struct source *source = sources->files.items[file - 1];
        source->comments.count = 0;
        *root = ARENA_NEW(&layouts->pool.arena, struct slot);
        (*root)->written = json5_read(sources, source, &layouts->pool).root;
    }
    return *root;
}

/* The slot whose key or value holds an offset, or NULL. */
static struct slot *slot_around(const struct layout *layout, uint32_t offset)
{
    for (uint32_t low = 0, high = layout->slots.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        struct slot *slot = &layout->slots.items[middle];
        if (offset < slot->written->key_begin)
            high = middle;
        else if (offset >= slot->written->end)
            low = middle + 1;
        else
            return slot;
    }
    return NULL;
}

/* The slot of the value that is written at a node's span. */
static struct slot *slot_at(struct layouts *layouts, const struct ast *node)
{
    struct slot *slot = root_slot(layouts, node->file);
    while (slot->written->begin != node->begin)
        slot = slot_around(open_slot(layouts, slot), node->begin);
    return slot;
}

struct slot *layout_slot_of(struct layouts *layouts, const struct ast *node)
{
    return slot_at(layouts, ast_site(node));
}

static bool holds_secret_from(const struct ast *node, uint32_t file)
{
    AST_EACH (child, node) {
        if (holds_secret_from(child, file))
            return true;
    }
    return node->file == file && privacy_is_secret(node);
}

/* Finds a place in the text of an original container for a member that it did not have. */
static void place(struct layouts *layouts, const struct ast *node)
{
    struct arena *arena = &layouts->pool.arena;
    struct layout *layout = open_slot(layouts, slot_at(layouts, node->parent));
    const struct ast *cause = ast_site(node);
    bool may_follow = node->key && cause->file == node->parent->file;
    struct slot *anchor = may_follow ? slot_around(layout, cause->begin) : NULL;
    if (anchor)
        *VEC_PUSH(arena, &anchor->followers) = node;
    else
        *VEC_PUSH(arena, &layout->additions) = node;
}

/* The file is the one in which the text of the node's parent will stand. */
static bool plan_node(struct layouts *layouts, const struct ast *node, uint32_t file,
                      struct error *error)
{
    bool is_new = ast_has(node, AST_SYNTHETIC);
    bool is_moved = !is_new && ast_origin(node) != node;
    if ((is_new || is_moved) && !ast_has(node->parent, AST_SYNTHETIC))
        place(layouts, node);
    uint32_t home = ast_site(node)->file;
    if (is_moved) {
        layout_slot_of(layouts, node)->is_moved = true;
        if (home != file && holds_secret_from(node, home))
            return error_set(error, "%s holds a secret that would move into %s; move it by hand",
                             ast_path(&layouts->pool.arena, node).ptr,
                             layouts->config->sources.files.items[file - 1]->path.ptr);
    }
    bool takes_text_along = is_new || (is_moved && home == node->file);
    AST_EACH (child, node) {
        if (!plan_node(layouts, child, takes_text_along ? file : node->file, error))
            return false;
    }
    return true;
}

bool layouts_plan(struct layouts *layouts, struct error *error)
{
    const struct config *config = layouts->config;
    layouts->roots = ARENA_ARRAY(&layouts->pool.arena, struct slot *, config->sources.files.count);
    VEC_EACH (change, &config->changes) {
        if (change->is_removal)
            layout_slot_of(layouts, change->node)->is_removed = true;
        else
            slot_at(layouts, change->node)->scalar = change->node;
    }
    return plan_node(layouts, config->root, config->root->file, error);
}

bool layout_is_changed(const struct layouts *layouts, uint32_t file)
{
    return layouts->roots[file - 1] != NULL;
}

void layouts_release(struct layouts *layouts)
{
    ast_pool_release(&layouts->pool);
}
