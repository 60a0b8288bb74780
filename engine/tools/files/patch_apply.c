/* Lines are compared by writing them, in a normal form, between line feeds. Finding a hunk is then
 * one search for a string, in linear time. */
#include "engine/tools/files/patch.h"

#include "engine/text/lines.h"
#include "stdlib/base/unicode.h"

enum leniency { EXACT, ANY_TRAILING_SPACE, ANY_INDENT, ANY_PUNCTUATION, LENIENCY_COUNT };

enum { QUOTED_BYTES = 120 };

/* The file in one normal form, made when it is first needed. */
struct view {
    struct buf text;
    size_t line; /* how many have been passed */
    struct str rest;
};

struct patcher {
    struct str content; /* every line has an ending */
    struct str rest;
    size_t line; /* how many have been copied or dropped */
    struct view views[LENIENCY_COUNT];
    struct buf *out;
};

static void patcher_release(struct patcher *patcher)
{
    for (size_t i = 0; i < LENIENCY_COUNT; i++)
        buf_release(&patcher->views[i].text);
}

static int32_t plain_form(int32_t c)
{
    if ((c >= 0x2010 && c <= 0x2015) || c == 0x2212)
        return '-';
    if (c >= 0x2018 && c <= 0x201f)
        return c < 0x201c ? '\'' : '"';
    if (c == UTF8_INVALID)
        return UNICODE_REPLACEMENT;
    return unicode_is_space(c) ? ' ' : c;
}

static void add_normal_line(struct buf *out, struct str line, enum leniency leniency)
{
    struct str trimmed = leniency == EXACT ? line : unicode_trim(line);
    if (leniency == ANY_TRAILING_SPACE && trimmed.len)
        trimmed = str_first(line, (size_t)(trimmed.ptr - line.ptr) + trimmed.len);
    while (leniency == ANY_PUNCTUATION && trimmed.len)
        utf8_add(out, plain_form(utf8_next(&trimmed)));
    buf_add(out, trimmed);
    buf_add_char(out, '\n');
}

/* The lines that are left, after a line feed. */
static struct str view_rest(struct patcher *patcher, enum leniency leniency)
{
    struct view *view = &patcher->views[leniency];
    if (!view->text.len) {
        buf_add_char(&view->text, '\n');
        for (struct str rest = patcher->content; rest.len;)
            add_normal_line(&view->text, text_without_ending(text_take_line(&rest)), leniency);
        view->rest = str_skip(buf_str(&view->text), 1);
    }
    for (; view->line < patcher->line; view->line++)
        text_take_line(&view->rest);
    return (struct str){view->rest.ptr - 1, view->rest.len + 1};
}

static void pass_line(struct patcher *patcher, bool keep)
{
    struct str line = text_take_line(&patcher->rest);
    patcher->line++;
    if (keep)
        buf_add(patcher->out, line);
}

/* Copies all that comes before these lines. */
static bool seek(struct patcher *patcher, const struct strs *lines, bool at_end,
                 struct error *error)
{
    enum text_match match = TEXT_MISSING;
    struct str before = {0};
    for (enum leniency leniency = 0; leniency < LENIENCY_COUNT && !match; leniency++) {
        AUTO(buf_release) struct buf wanted = {0};
        buf_add_char(&wanted, '\n');
        VEC_EACH (line, lines)
            add_normal_line(&wanted, *line, leniency);
        struct str rest = view_rest(patcher, leniency);
        size_t skipped = at_end ? rest.len - size_min(wanted.len, rest.len) : 0;
        size_t offset = 0;
        match = text_find(str_skip(rest, skipped), buf_str(&wanted), &offset);
        before = str_first(str_skip(rest, 1), skipped + offset);
    }
    if (match != TEXT_UNIQUE)
        return error_set(error, "the lines that start with \"%.*s\" %s",
                         STR_ARG(utf8_first_bytes(lines->items[0], QUOTED_BYTES)),
                         match ? "occur more than once; add context" : "were not found");
    for (; before.len; text_take_line(&before))
        pass_line(patcher, true);
    return true;
}

static bool apply_hunk(struct patcher *patcher, const struct hunk *hunk, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs old_lines = {0};
    VEC_EACH (line, &hunk->lines) {
        if (line->ptr[0] != '+')
            strs_push(&arena, &old_lines, str_skip(*line, 1));
    }
    if (hunk->anchor.len) {
        struct str anchor = hunk->anchor;
        if (!seek(patcher, &(struct strs){&anchor, 1, 1}, false, error))
            return false;
        /* Models often repeat the anchor as the first line of context. */
        if (!old_lines.count || !str_eq(unicode_trim(old_lines.items[0]), unicode_trim(anchor)))
            pass_line(patcher, true);
    }
    if (old_lines.count && !seek(patcher, &old_lines, hunk->at_end, error))
        return false;
    bool appends = hunk->lines.count && !old_lines.count && (hunk->at_end || !hunk->anchor.len);
    while (appends && patcher->rest.len)
        pass_line(patcher, true);

    struct str ending = text_ending(str_or(patcher->rest, patcher->content));
    VEC_EACH (line, &hunk->lines) {
        if (line->ptr[0] == '+') {
            buf_add(patcher->out, str_skip(*line, 1));
            buf_add(patcher->out, ending);
        } else {
            pass_line(patcher, line->ptr[0] == ' ');
        }
    }
    return true;
}

bool patch_apply(const struct file_patch *file, struct str content, struct buf *out,
                 struct error *error)
{
    if (str_consume(&content, TEXT_BOM))
        buf_add(out, TEXT_BOM);
    AUTO(buf_release) struct buf ended = {0};
    if (content.len && !str_ends_with(content, STR("\n"))) {
        buf_add(&ended, content);
        buf_add(&ended, text_ending(content));
        content = buf_str(&ended);
    }
    AUTO(patcher_release) struct patcher patcher = {content, content, .out = out};
    for (size_t i = 0; i < file->hunks.count; i++) {
        if (!apply_hunk(&patcher, &file->hunks.items[i], error))
            return error_wrap(error, "hunk %zu", i + 1);
    }
    buf_add(out, patcher.rest);
    if (ended.len)
        buf_truncate(out, text_without_ending(buf_str(out)).len);
    return true;
}
