#include "grammar/source.h"

enum { BLOCK_BYTES = 1024 };

struct source *sources_add(struct sources *sources, struct str path, struct buf *text)
{
    struct source *source = ARENA_NEW(&sources->arena, struct source);
    *VEC_PUSH(&sources->arena, &sources->files) = source;
    source->path = arena_copy(&sources->arena, path);
    source->number = sources->files.count;
    source->text = *text;
    *text = (struct buf){0};
    return source;
}

void sources_release(struct sources *sources)
{
    VEC_EACH (source, &sources->files)
        buf_release(&(*source)->text);
    arena_release(&sources->arena);
    *sources = (struct sources){0};
}

struct source *source_of(const struct sources *sources, struct span span)
{
    return span.file ? sources->files.items[span.file - 1] : NULL;
}

struct str source_text(const struct sources *sources, struct span span)
{
    const struct source *source = source_of(sources, span);
    return source ? str_skip(str_first(buf_str(&source->text), span.end), span.begin) : STR("");
}

static bool starts_char(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

static uint32_t count_chars(const char *bytes, size_t size)
{
    uint32_t chars = 0;
    for (size_t i = 0; i < size; i++)
        chars += starts_char(bytes[i]);
    return chars;
}

static void index_lines(struct arena *arena, struct source *source)
{
    struct str text = buf_str(&source->text);
    *VEC_PUSH(arena, &source->line_starts) = str_starts_with(text, STR("\xef\xbb\xbf")) ? 3 : 0;
    for (size_t i = 0; (i += strcspn(text.ptr + i, "\r\n")) < text.len; i++) {
        if (text.ptr[i] == '\n' || (text.ptr[i] == '\r' && text.ptr[i + 1] != '\n'))
            *VEC_PUSH(arena, &source->line_starts) = (uint32_t)i + 1;
    }
    uint32_t chars = 0;
    *VEC_PUSH(arena, &source->chars_per_block) = chars;
    for (size_t start = 0; start + BLOCK_BYTES <= text.len; start += BLOCK_BYTES) {
        chars += count_chars(text.ptr + start, BLOCK_BYTES);
        *VEC_PUSH(arena, &source->chars_per_block) = chars;
    }
}

static uint32_t chars_before(const struct source *source, uint32_t offset)
{
    uint32_t in_block = offset % BLOCK_BYTES;
    return source->chars_per_block.items[offset / BLOCK_BYTES] +
           count_chars(buf_str(&source->text).ptr + offset - in_block, in_block);
}

/* Counts from 0. */
static uint32_t line_of(struct sources *sources, struct source *source, uint32_t offset)
{
    if (!source->line_starts.count)
        index_lines(&sources->arena, source);
    uint32_t low = 0;
    for (uint32_t high = source->line_starts.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (source->line_starts.items[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct position source_position(struct sources *sources, struct span span)
{
    struct source *source = source_of(sources, span);
    if (!source)
        return (struct position){0};
    uint32_t line = line_of(sources, source, span.begin);
    uint32_t start = source->line_starts.items[line];
    uint32_t offset = span.begin > start ? span.begin : start;
    uint32_t chars = offset - start < BLOCK_BYTES
                         ? count_chars(buf_str(&source->text).ptr + start, offset - start)
                         : chars_before(source, offset) - chars_before(source, start);
    return (struct position){line + 1, chars + 1};
}

struct span source_line(struct sources *sources, struct span span)
{
    struct source *source = source_of(sources, span);
    if (!source)
        return span;
    uint32_t line = line_of(sources, source, span.begin);
    struct str text = buf_str(&source->text);
    uint32_t begin = source->line_starts.items[line];
    bool is_last = line + 1 == source->line_starts.count;
    uint32_t end = is_last ? (uint32_t)text.len : source->line_starts.items[line + 1];
    while (end > begin && (text.ptr[end - 1] == '\n' || text.ptr[end - 1] == '\r'))
        end--;
    return (struct span){span.file, begin, end};
}

uint32_t source_first_comment(const struct source *source, uint32_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = source->comments.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (source->comments.items[middle].begin < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
