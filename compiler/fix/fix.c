#include "compiler/fix/fix.h"

#include "compiler/diagnostics/privacy.h"
#include "compiler/fix/layout.h"
#include "compiler/fix/patch.h"

#define MASK "<secret>"

enum { CONTEXT_LINES = 3 };

static bool add_file(struct fix *fix, struct layouts *layouts, const struct source *source,
                     struct error *error)
{
    struct fixed_file *file = ARENA_NEW(&fix->arena, struct fixed_file);
    file->before = source;
    layout_print(layouts, source->number, &file->after);
    const struct buf *earlier = map_get(&fix->texts, source->path);
    if (!earlier) {
        *VEC_PUSH(&fix->arena, &fix->files) = file;
        map_put(&fix->texts, source->path, &file->after);
        return true;
    }
    bool agree = str_eq(buf_str(earlier), buf_str(&file->after));
    buf_release(&file->after);
    return agree || error_set(error, "%s is included twice, and each use needs another change",
                              source->path.ptr);
}

static bool is_settled(const struct config *result, const struct config *config)
{
    return result->root && !result->changes.count && ast_equal(result->root, config->root);
}

bool fix_plan(struct fix *fix, struct config *config, const struct config_options *options,
              struct error *error)
{
    AUTO(layouts_release) struct layouts layouts = {.config = config};
    if (!layouts_plan(&layouts, error))
        return false;
    VEC_EACH (source, &config->sources.files) {
        if (layout_is_changed(&layouts, (*source)->number) &&
            !add_file(fix, &layouts, *source, error))
            return false;
    }
    if (!fix->files.count)
        return true;
    /* Standard input cannot be read again. */
    struct source *first = config->sources.files.items[0];
    struct buf *changed = map_get(&fix->texts, first->path);
    map_put(&fix->texts, str_from(options->path), changed ? changed : &first->text);

    struct config_options again = {.path = options->path,
                                   .target = config->target,
                                   .purpose = CONFIG_FOR_REPORT,
                                   .texts = &fix->texts};
    return config_load(&fix->result, &again, error) &&
           (is_settled(&fix->result, config) ||
            error_set(error, "these changes cannot be made in the text; a retired key may be set "
                             "twice, or spread over several included files"));
}

static void mark_secrets(const struct ast *node, bool **secret)
{
    if (privacy_is_secret(node) && !ast_has(node, AST_SYNTHETIC) && node->end - node->begin > 2)
        memset(secret[node->file - 1] + node->begin + 1, true, node->end - node->begin - 2);
    AST_EACH (child, node)
        mark_secrets(child, secret);
}

/* Maps the path of each file to its text with the secrets masked, as a struct str. */
static void mask_files(struct arena *arena, struct config *config, struct map *masked)
{
    bool **secret = ARENA_ARRAY(arena, bool *, config->sources.files.count);
    VEC_EACH (source, &config->sources.files)
        secret[(*source)->number - 1] = ARENA_ARRAY(arena, bool, (*source)->text.len);
    VEC_EACH (tree, &config->diags.quotable)
        mark_secrets(*tree, secret);
    VEC_EACH (source, &config->sources.files) {
        const bool *hidden = secret[(*source)->number - 1];
        AUTO(buf_release) struct buf text = {0};
        for (size_t i = 0; i < (*source)->text.len; i++) {
            if (!hidden[i])
                buf_add_char(&text, (*source)->text.data[i]);
            else if (!hidden[i - 1])
                buf_add(&text, STR(MASK));
        }
        struct str *copy = ARENA_NEW(arena, struct str);
        *copy = arena_copy(arena, buf_str(&text));
        map_put(masked, (*source)->path, copy);
    }
}

struct masked_texts {
    struct map before;
    struct map after;
};

/* Whether the patch came out without a mask in it. */
static bool try_patch(const struct fix *fix, const struct masked_texts *texts, unsigned context,
                      struct buf *out)
{
    buf_truncate(out, 0);
    VEC_EACH (file, &fix->files) {
        struct str path = (*file)->before->path;
        const struct str *before = map_get(&texts->before, path);
        const struct str *after = map_get(&texts->after, path);
        if (before && after)
            patch_add(out, path, *before, *after, context);
    }
    return !str_contains(buf_str(out), STR(MASK));
}

enum patch_fit fix_patch(struct fix *fix, struct config *config, struct buf *out)
{
    struct masked_texts texts = {0};
    AUTO(buf_release) struct buf patch = {0};
    mask_files(&fix->arena, config, &texts.before);
    mask_files(&fix->arena, &fix->result, &texts.after);
    int context = CONTEXT_LINES;
    while (context >= 0 && !try_patch(fix, &texts, (unsigned)context, &patch))
        context--;
    if (context < 0)
        try_patch(fix, &texts, CONTEXT_LINES, &patch);
    buf_add(out, buf_str(&patch));
    map_release(&texts.before);
    map_release(&texts.after);
    return context > 0 ? PATCH_APPLIES : context == 0 ? PATCH_LACKS_CONTEXT : PATCH_MASKED;
}

void fix_release(struct fix *fix)
{
    config_release(&fix->result);
    VEC_EACH (file, &fix->files)
        buf_release(&(*file)->after);
    map_release(&fix->texts);
    arena_release(&fix->arena);
}
