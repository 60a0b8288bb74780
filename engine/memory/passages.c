#include "engine/memory/passages.h"

#include "engine/text/lines.h"
#include "stdlib/base/unicode.h"

/* A passage ends at the first blank line after ENOUGH_BYTES, and in any case before MOST_BYTES. */
enum { ENOUGH_BYTES = 500, MOST_BYTES = 1200, HEADING_BYTES = 200 };

struct cutter {
    struct arena *arena;
    struct memory_hits passages;
    struct buf text;
    struct str heading;
    bool has_body;
    uint32_t first_line;
    uint32_t last_line;
};

static void end_passage(struct cutter *cutter)
{
    struct str text = unicode_trim(buf_str(&cutter->text));
    if (text.len)
        *VEC_PUSH(cutter->arena, &cutter->passages) = (struct memory_hit){
            .text = arena_copy(cutter->arena, text),
            .first_line = cutter->first_line,
            .last_line = cutter->last_line,
        };
    buf_truncate(&cutter->text, 0);
    cutter->has_body = false;
}

/* Removes as much of a line as a passage holds, up to a space if there is one. */
static struct str take_piece(struct str *line)
{
    struct str piece = utf8_first_bytes(*line, MOST_BYTES);
    const char *space = piece.len < line->len ? memrchr(piece.ptr, ' ', piece.len) : NULL;
    if (space && space - piece.ptr > ENOUGH_BYTES)
        piece.len = (size_t)(space - piece.ptr) + 1;
    else if (piece.len < ENOUGH_BYTES)
        piece = str_first(*line, MOST_BYTES);
    *line = str_skip(*line, piece.len);
    return piece;
}

static bool is_heading(struct str line)
{
    size_t marks = 0;
    while (marks < line.len && line.ptr[marks] == '#')
        marks++;
    return marks && str_starts_with(str_skip(line, marks), STR(" "));
}

static void add_line(struct cutter *cutter, struct str line, uint32_t number)
{
    bool heading = is_heading(line);
    if (heading && cutter->has_body)
        end_passage(cutter);
    if (heading)
        cutter->heading = utf8_first_bytes(line, HEADING_BYTES);
    while (line.len) {
        struct str piece = take_piece(&line);
        if (cutter->text.len + piece.len > MOST_BYTES &&
            (cutter->has_body || cutter->text.len > ENOUGH_BYTES))
            end_passage(cutter);
        if (!cutter->text.len) {
            cutter->first_line = number;
            if (!heading)
                buf_printf(&cutter->text, "%.*s\n", STR_ARG(cutter->heading));
        }
        buf_add(&cutter->text, piece);
        buf_add_char(&cutter->text, '\n');
        cutter->last_line = number;
        cutter->has_body = !heading;
    }
}

struct memory_hits passages_cut(struct arena *arena, struct str text)
{
    struct cutter cutter = {.arena = arena};
    for (uint32_t number = 1; text.len; number++) {
        struct str line = text_without_ending(text_take_line(&text));
        if (unicode_trim(line).len)
            add_line(&cutter, line, number);
        else if (cutter.text.len >= ENOUGH_BYTES)
            end_passage(&cutter);
    }
    end_passage(&cutter);
    buf_release(&cutter.text);
    return cutter.passages;
}
