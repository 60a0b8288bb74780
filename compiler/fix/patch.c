/* A patience diff: lines that occur once on each side anchor the comparison, which keeps it near
 * linear however many lines change. */
#include "compiler/fix/patch.h"

#include "stdlib/base/map.h"
#include "stdlib/base/vec.h"

/* Past this depth, what is left between two anchors counts as replaced. */
enum { DEEPEST_PASS = 4 };

struct range {
    uint32_t begin;
    uint32_t end;
};

/* Lines of the old text, and those of the new text that stand for them. */
struct line_change {
    struct range old;
    struct range new;
};

struct diff {
    struct arena arena;
    struct strs old;
    struct strs new;
    VEC(struct line_change) changes;
};

struct anchor {
    uint32_t old_count, new_count;
    uint32_t old_line, new_line;
    struct anchor *link;
};

static struct strs split_lines(struct arena *arena, struct str text)
{
    struct strs lines = {0};
    while (text.len) {
        const char *end = memchr(text.ptr, '\n', text.len);
        size_t len = end ? (size_t)(end - text.ptr) + 1 : text.len;
        strs_push(arena, &lines, str_first(text, len));
        text = str_skip(text, len);
    }
    return lines;
}

static void count_lines(struct diff *diff, struct line_change change, struct map *anchors)
{
    for (uint32_t i = change.old.begin; i < change.old.end; i++) {
        struct anchor *anchor = map_get(anchors, diff->old.items[i]);
        if (!anchor) {
            anchor = ARENA_NEW(&diff->arena, struct anchor);
            map_put(anchors, diff->old.items[i], anchor);
        }
        anchor->old_count++;
        anchor->old_line = i;
    }
    for (uint32_t i = change.new.begin; i < change.new.end; i++) {
        struct anchor *anchor = map_get(anchors, diff->new.items[i]);
        if (anchor) {
            anchor->new_count++;
            anchor->new_line = i;
        }
    }
}

/* The longest chain of unique lines that are in the same order on both sides, from its first. */
static const struct anchor *find_anchors(struct diff *diff, struct line_change change)
{
    AUTO(map_release) struct map anchors = {0};
    count_lines(diff, change, &anchors);
    VEC(struct anchor *) piles = {0};
    for (uint32_t i = change.old.end; i-- > change.old.begin;) {
        struct anchor *anchor = map_get(&anchors, diff->old.items[i]);
        if (anchor->old_count != 1 || anchor->new_count != 1)
            continue;
        uint32_t low = 0;
        for (uint32_t high = piles.count; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            if (piles.items[middle]->new_line > anchor->new_line)
                low = middle + 1;
            else
                high = middle;
        }
        anchor->link = low ? piles.items[low - 1] : NULL;
        *(low == piles.count ? VEC_PUSH(&diff->arena, &piles) : &piles.items[low]) = anchor;
    }
    return piles.count ? piles.items[piles.count - 1] : NULL;
}

static bool both_have_lines(struct line_change change)
{
    return change.old.begin < change.old.end && change.new.begin < change.new.end;
}

static void compare(struct diff *diff, struct line_change rest, unsigned pass)
{
    const struct str *old = diff->old.items;
    const struct str *new = diff->new.items;
    while (both_have_lines(rest) && str_eq(old[rest.old.begin], new[rest.new.begin])) {
        rest.old.begin++;
        rest.new.begin++;
    }
    while (both_have_lines(rest) && str_eq(old[rest.old.end - 1], new[rest.new.end - 1])) {
        rest.old.end--;
        rest.new.end--;
    }
    const struct anchor *anchor =
        both_have_lines(rest) && pass < DEEPEST_PASS ? find_anchors(diff, rest) : NULL;
    if (!anchor) {
        if (rest.old.begin < rest.old.end || rest.new.begin < rest.new.end)
            *VEC_PUSH(&diff->arena, &diff->changes) = rest;
        return;
    }
    for (; anchor; anchor = anchor->link) {
        compare(diff,
                (struct line_change){{rest.old.begin, anchor->old_line},
                                     {rest.new.begin, anchor->new_line}},
                pass + 1);
        rest.old.begin = anchor->old_line + 1;
        rest.new.begin = anchor->new_line + 1;
    }
    compare(diff, rest, pass + 1);
}

static void put_lines(struct buf *out, char sign, const struct strs *lines, struct range range)
{
    for (uint32_t i = range.begin; i < range.end; i++) {
        buf_add_char(out, sign);
        buf_add(out, lines->items[i]);
        if (!str_ends_with(lines->items[i], STR("\n")))
            buf_add(out, STR("\n\\ No newline at end of file\n"));
    }
}

static void put_range(struct buf *out, char sign, uint32_t begin, uint32_t end)
{
    buf_printf(out, " %c%u,%u", sign, begin + (begin < end), end - begin);
}

static void put_hunk(struct buf *out, const struct diff *diff, const struct line_change *first,
                     const struct line_change *last, unsigned context)
{
    uint32_t before = (uint32_t)size_min(context, first->old.begin);
    uint32_t after = (uint32_t)size_min(context, diff->old.count - last->old.end);
    buf_add(out, STR("@@"));
    put_range(out, '-', first->old.begin - before, last->old.end + after);
    put_range(out, '+', first->new.begin - before, last->new.end + after);
    buf_add(out, STR(" @@\n"));
    uint32_t at = first->old.begin - before;
    for (const struct line_change *change = first; change <= last; change++) {
        put_lines(out, ' ', &diff->old, (struct range){at, change->old.begin});
        put_lines(out, '-', &diff->old, change->old);
        put_lines(out, '+', &diff->new, change->new);
        at = change->old.end;
    }
    put_lines(out, ' ', &diff->old, (struct range){at, at + after});
}

void patch_add(struct buf *out, struct str path, struct str before, struct str after,
               unsigned context)
{
    struct diff diff = {0};
    diff.old = split_lines(&diff.arena, before);
    diff.new = split_lines(&diff.arena, after);
    compare(&diff, (struct line_change){{0, diff.old.count}, {0, diff.new.count}}, 0);
    str_consume(&path, STR("./"));
    const char *slash = str_starts_with(path, STR("/")) ? "" : "/";
    /* The tab tells patch where a name with spaces ends. */
    const char *end = str_contains(path, STR(" ")) ? "\t" : "";
    if (diff.changes.count)
        buf_printf(out, "--- a%s%.*s%s\n+++ b%s%.*s%s\n", slash, STR_ARG(path), end, slash,
                   STR_ARG(path), end);
    const struct line_change *changes = diff.changes.items;
    for (uint32_t first = 0, last = 0; first < diff.changes.count; first = ++last) {
        while (last + 1 < diff.changes.count &&
               changes[last + 1].old.begin - changes[last].old.end <= 2 * context)
            last++;
        put_hunk(out, &diff, &changes[first], &changes[last], context);
    }
    arena_release(&diff.arena);
}
