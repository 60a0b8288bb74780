/* Each step is taken for all nodes at once, so a path is read once however many agents there are.
 */
#include "compiler/config/paths.h"

#include "stdlib/prelude/channels.h"

#include <assert.h>

static const struct {
    const char *name;
    const char *paths;
} aliases[] = {
#define ALIAS(name, paths) {name, paths},
#include "stdlib/prelude/schema/aliases.def"
#undef ALIAS
};

static void follow_all(struct arena *arena, const struct nodes *from, struct str paths,
                       struct nodes *found);

bool paths_lists(struct str words, struct str word)
{
    for (struct str listed; words.len;) {
        str_cut(words, '|', &listed, &words);
        if (str_eq(listed, word))
            return true;
    }
    return false;
}

static struct str alias_named(struct str name)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(aliases) && !str_is(name, aliases[i].name))
        i++;
    assert(str_is(name, aliases[i].name));
    return str_from(aliases[i].paths);
}

static void take_key(struct arena *arena, const struct nodes *from, struct str key,
                     struct nodes *found)
{
    VEC_EACH (node, from) {
        struct ast *member = ast_find(*node, key);
        if (member)
            *VEC_PUSH(arena, found) = member;
    }
}

static void take_step(struct arena *arena, const struct nodes *from, struct str step,
                      struct nodes *found)
{
    if (str_is(step, RUNNABLE_CHANNELS)) {
        for (const struct channel_profile *channel = channel_profiles; channel->name; channel++) {
            if (channel->api_root)
                take_key(arena, from, str_from(channel->name), found);
        }
    } else if (str_consume(&step, STR("@"))) {
        follow_all(arena, from, alias_named(step), found);
    } else if (str_is(step, "*") || str_starts_with(step, STR("!"))) {
        struct str except = str_skip(step, 1);
        VEC_EACH (node, from) {
            AST_EACH (child, *node) {
                if (!except.len || (child->key && !paths_lists(except, ast_key(child))))
                    *VEC_PUSH(arena, found) = child;
            }
        }
    } else {
        for (struct str key; step.len;) {
            str_cut(step, '|', &key, &step);
            take_key(arena, from, key, found);
        }
    }
}

static void follow(struct arena *arena, struct nodes from, struct str path, struct nodes *found)
{
    if (str_is(path, ".")) {
        VEC_EACH (node, &from)
            *VEC_PUSH(arena, found) = *node;
        return;
    }
    struct str step;
    while (from.count && str_cut(path, '.', &step, &path)) {
        struct nodes next = {0};
        take_step(arena, &from, step, &next);
        from = next;
    }
    if (from.count)
        take_step(arena, &from, step, found);
}

static void follow_all(struct arena *arena, const struct nodes *from, struct str paths,
                       struct nodes *found)
{
    for (struct str path; paths.len;) {
        str_cut(paths, ' ', &path, &paths);
        follow(arena, *from, path, found);
    }
}

struct nodes paths_find_from(struct arena *arena, const struct nodes *starts, const char *paths)
{
    struct nodes found = {0};
    if (starts->count)
        follow_all(arena, starts, str_from(paths), &found);
    return found;
}

struct nodes paths_find(struct arena *arena, struct ast *start, const char *paths)
{
    return paths_find_from(arena, &(struct nodes){.items = &start, .count = 1}, paths);
}
