#include "engine/channels/markup.h"

#include "stdlib/base/unicode.h"

enum {
    SHORTEST_FENCE = 3,
    LONGEST_FENCE_LINE = 80, /* a longer one is not repeated in each part */
    SMALLEST_BUDGET = 16,
    FEW_PARTS = 8,
};

/* Where the text stands with regard to code fences. */
struct fence {
    struct str line;   /* that opened the block; empty outside one */
    struct str marker; /* its run of ` or ~, with its indent */
    bool mid_line;     /* the text so far does not end with a line break */
};

/* Removes a character, and returns its size in UTF-16. */
static size_t take_units(struct str *text)
{
    if ((unsigned char)text->ptr[0] > INT8_MAX)
        return utf8_next(text) > 0xffff ? 2 : 1;
    *text = str_skip(*text, 1);
    return 1;
}

size_t markup_units(struct str text)
{
    size_t units = 0;
    while (text.len)
        units += take_units(&text);
    return units;
}

/* The indent and the run of fence characters that the line starts with, if it is a fence. */
static struct str fence_marker(struct str line)
{
    size_t indent = 0;
    while (indent < line.len && line.ptr[indent] == ' ')
        indent++;
    size_t end = indent;
    while (end < line.len && line.ptr[end] == line.ptr[indent] &&
           (line.ptr[end] == '`' || line.ptr[end] == '~'))
        end++;
    bool is_fence = end - indent >= SHORTEST_FENCE && !str_contains(str_skip(line, end), STR("`"));
    return str_first(line, is_fence ? end : 0);
}

static void follow_line(struct fence *fence, struct str line)
{
    struct str marker = fence_marker(line);
    if (!marker.len || line.len > LONGEST_FENCE_LINE)
        return;
    if (!fence->line.len)
        *fence = (struct fence){line, marker, false};
    else if (!unicode_trim(str_skip(line, marker.len)).len &&
             str_starts_with(unicode_trim(marker), unicode_trim(fence->marker)))
        *fence = (struct fence){0};
}

static struct fence follow(struct fence fence, struct str text)
{
    while (text.len) {
        struct str line;
        bool whole = str_cut(text, '\n', &line, &text);
        if (!fence.mid_line)
            follow_line(&fence, line);
        fence.mid_line = !whole;
    }
    return fence;
}

/* The longest start of the text within the budget that ends at the best boundary in its latter
 * half. */
static struct str take_piece(struct str text, size_t budget)
{
    static const struct str boundaries[] = {STR_INIT("\n\n"), STR_INIT("\n"), STR_INIT(" ")};
    struct str rest = text;
    for (size_t units = 0; rest.len && units + 2 <= budget;)
        units += take_units(&rest);
    if (rest.len <= 1 && markup_units(text) <= budget)
        return text;
    size_t most = text.len - rest.len;
    for (size_t i = 0; i < COUNT_OF(boundaries); i++) {
        for (size_t end = most; end > most / 2; end--) {
            if (text.ptr[end - 1] == boundaries[i].ptr[0] &&
                str_ends_with(str_first(text, end), boundaries[i]))
                return str_first(text, end);
        }
    }
    return str_first(text, most);
}

static void compose(struct buf *part, struct fence before, struct str piece)
{
    struct fence after = follow(before, piece);
    buf_truncate(part, 0);
    if (before.line.len) {
        buf_add(part, before.line);
        buf_add_char(part, '\n');
    }
    buf_add(part, piece);
    if (after.line.len) {
        buf_add(part, after.mid_line ? STR("\n") : STR(""));
        buf_add(part, after.marker);
    }
    while (str_ends_with(buf_str(part), STR("\n")))
        buf_truncate(part, part->len - 1);
}

static size_t sent_units(const struct markup *markup, struct str part)
{
    AUTO(buf_release) struct buf rich = {0};
    AUTO(buf_release) struct buf plain = {0};
    markup_render(markup, part, &rich);
    if (markup->escape_plain)
        markup->escape_plain(&plain, part);
    return size_max(markup_units(buf_str(&rich)), markup_units(buf_str(&plain)));
}

/* Fences and escapes add to a piece, by an amount that only rendering shows. Leaves in *budget what
 * would just fit, for more text like it. */
static struct str take_fitting(const struct markup *markup, struct str markdown, struct fence fence,
                               size_t *budget, struct buf *part)
{
    for (;;) {
        struct str piece = take_piece(markdown, *budget);
        compose(part, fence, piece);
        size_t units = markup_units(piece);
        size_t sent = sent_units(markup, buf_str(part));
        size_t fitting = units * markup->limit / size_max(sent, 1);
        *budget = size_min(size_max(fitting, SMALLEST_BUDGET + 1) - 1, markup->limit);
        if (sent <= markup->limit || units <= SMALLEST_BUDGET)
            return piece;
    }
}

struct strs markup_split(const struct markup *markup, struct str markdown, struct arena *arena)
{
    struct strs parts = {0};
    struct fence fence = {0};
    size_t budget = markup->limit;
    AUTO(buf_release) struct buf part = {0};
    while (markdown.len) {
        /* Starting from the last part's budget saves renderings, and may cost one more message. */
        if (markdown.len < FEW_PARTS * markup->limit)
            budget = markup->limit;
        struct str piece = take_fitting(markup, markdown, fence, &budget, &part);
        struct fence after = follow(fence, piece);
        bool only_closes =
            fence.line.len && str_eq(unicode_trim(piece), unicode_trim(fence.marker));
        if (unicode_trim(piece).len && !only_closes)
            strs_push(arena, &parts, arena_copy(arena, buf_str(&part)));
        fence = after;
        markdown = str_skip(markdown, piece.len);
    }
    return parts;
}
