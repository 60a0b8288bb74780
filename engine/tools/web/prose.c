#include "engine/tools/web/prose.h"

#include <ctype.h>

enum { MAX_LEVELS = 8 };

static void start_line(struct prose *prose)
{
    for (size_t i = 0; i < size_min(prose->quotes, MAX_LEVELS); i++)
        buf_add(prose->out, STR("> "));
    for (size_t i = 0; i < size_min(prose->indents, MAX_LEVELS); i++)
        buf_add(prose->out, STR("   "));
}

static void add_word(struct prose *prose, struct str word)
{
    if (prose->out->len)
        buf_add(prose->out, str_first(STR("\n\n"), prose->breaks));
    if (prose->breaks || !prose->out->len)
        start_line(prose);
    else if (prose->space)
        buf_add_char(prose->out, ' ');
    if (prose->opening.len) {
        buf_add(prose->out, buf_str(&prose->opening));
        buf_truncate(&prose->opening, 0);
    }
    buf_add(prose->out, word);
    prose->breaks = 0;
    prose->space = false;
}

void prose_add(struct prose *prose, struct str text)
{
    while (text.len) {
        size_t length = 0;
        while (length < text.len && !isspace((unsigned char)text.ptr[length]))
            length++;
        if (length)
            add_word(prose, str_first(text, length));
        prose->space |= length < text.len;
        text = str_skip(text, length + 1);
    }
}

void prose_add_verbatim(struct prose *prose, struct str text)
{
    for (struct str line; text.len;) {
        bool ended = str_cut(text, '\n', &line, &text);
        if (line.len)
            add_word(prose, line);
        prose->breaks += ended;
    }
}

void prose_break(struct prose *prose, unsigned lines)
{
    if (prose->in_line)
        prose->space |= lines > 0;
    else if (lines > prose->breaks)
        prose->breaks = lines;
}

void prose_open(struct prose *prose, struct str mark)
{
    buf_add(&prose->opening, mark);
}

bool prose_close(struct prose *prose, struct str mark, struct str closing)
{
    bool had_text = !prose->opening.len;
    if (had_text)
        buf_add(prose->out, closing);
    else
        buf_truncate(&prose->opening, prose->opening.len - size_min(mark.len, prose->opening.len));
    return had_text;
}

void prose_release(struct prose *prose)
{
    buf_release(&prose->opening);
}
