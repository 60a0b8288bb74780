#include "compiler/diagnostics/privacy.h"

#include "grammar/json5.h"
#include "grammar/template.h"
#include "stdlib/base/map.h"
#include "stdlib/prelude/schema/key_names.h"

#include <ctype.h>
#include <stdlib.h>

/* Ids of chats and people are shorter than this, or are digits alone. */
enum { SHORTEST_KEY = 20 };

static bool has_random_run(struct str text)
{
    size_t run = 0;
    bool digit = false;
    bool letter = false;
    for (size_t i = 0; i < text.len; i++) {
        int c = (unsigned char)text.ptr[i];
        run = isalnum(c) ? run + 1 : 0;
        digit = run && (digit || isdigit(c));
        letter = run && (letter || isalpha(c));
        if (run >= SHORTEST_KEY && digit && letter)
            return true;
    }
    return false;
}

bool privacy_suspects(struct str text)
{
    bool is_url = str_contains(text, STR("://"));
    /* A string that has lost its closing quote may run on over other members. */
    bool runs_on = str_contains(text, STR(": '")) || str_contains(text, STR(":'")) ||
                   str_contains(text, STR(": \"")) || str_contains(text, STR(":\""));
    return runs_on || (is_url && (str_contains(text, STR("@")) || str_contains(text, STR("?")))) ||
           str_starts_with(text, STR("sk-")) || str_starts_with(text, STR("xox")) ||
           has_random_run(text);
}

static bool is_one_variable(struct str text)
{
    struct template_part part;
    return template_next(&text, &part) && part.is_variable && !text.len;
}

/* The arguments of a program often hold a key, though they are no secret place. */
static bool is_argument(const struct ast *node)
{
    const char *list = !node->key && node->parent ? node->parent->key : NULL;
    return list && strcmp(list, "args") == 0;
}

bool privacy_allows(const struct ast *node)
{
    struct str text = ast_written(node);
    if (ast_is(node, AST_STRING) && (!text.len || is_one_variable(text)))
        return true;
    return ast_has(node, AST_KNOWN) && !ast_has(node, AST_SECRET) && !is_argument(node) &&
           !privacy_suspects(text);
}

bool privacy_is_secret(const struct ast *node)
{
    struct str text = ast_written(node);
    if (!ast_is(node, AST_STRING) || !text.len || is_one_variable(text))
        return false;
    if (ast_has(node, AST_KNOWN))
        return ast_has(node, AST_SECRET) ||
               ((is_argument(node) || str_contains(text, STR("://"))) && privacy_suspects(text));
    /* Under a key that is misspelt, or one that was dropped. */
    for (; node && !ast_has(node, AST_KNOWN); node = node->parent) {
        if (ast_has(node, AST_INVALID) || key_name_is_secret(ast_key(node)))
            return true;
    }
    return ast_has(node, AST_SECRET);
}

static void set_hidden(struct excerpts *excerpts, struct span span, bool hidden)
{
    if (span.file && span.begin < span.end)
        memset(excerpts->hidden[span.file - 1] + span.begin, hidden, span.end - span.begin);
}

/* Quotes and the marker of a comment stay, so that the line keeps its shape. */
static void hide_atom(void *context, struct span span)
{
    struct excerpts *excerpts = context;
    struct str text = source_text(excerpts->diags->sources, span);
    char first = str_ptr(text)[0];
    if (first == '"' || first == '\'') {
        span.begin++;
        span.end -= text.len > 1 && text.ptr[text.len - 1] == first;
    } else if (str_starts_with(text, STR("\xe2\x80"))) {
        span.begin += 3; /* a curly quote */
    } else if (first == '#') {
        span.begin++;
    } else if (str_starts_with(text, STR("/*"))) {
        span.begin += 2;
        span.end -= str_ends_with(text, STR("*/")) ? 2 : 0;
    } else if (str_starts_with(text, STR("//"))) {
        span.begin += str_starts_with(text, STR("// ")) ? 3 : 2;
    }
    set_hidden(excerpts, span, true);
}

/* Where the line of a span starts, or the comment or the string that runs on into it. */
static uint32_t scan_start(struct sources *sources, struct span span)
{
    const struct source *source = source_of(sources, span);
    for (;;) {
        uint32_t start = source_line(sources, span).begin;
        uint32_t next = source_first_comment(source, start);
        if (next && source->comments.items[next - 1].end > start)
            return source->comments.items[next - 1].begin;
        struct str before = str_first(buf_str(&source->text), start);
        if (!str_ends_with(before, STR("\\\n")) && !str_ends_with(before, STR("\\\r\n")) &&
            !str_ends_with(before, STR("\\\r")))
            return start;
        span.begin = start - 1;
    }
}

static void hide_lines(struct excerpts *excerpts)
{
    struct sources *sources = excerpts->diags->sources;
    AUTO(map_release) struct map done = {0};
    VEC_EACH (span, &excerpts->wanted) {
        struct span line = *span = source_line(sources, *span);
        struct str key = {(const char *)span, sizeof *span};
        if (map_get(&done, key))
            continue;
        map_put(&done, key, span);
        bool **hidden = &excerpts->hidden[line.file - 1];
        if (!*hidden)
            *hidden = xcalloc(source_of(sources, line)->text.len + 1, sizeof **hidden);
        line.begin = scan_start(sources, line);
        json5_each_atom(sources, line, hide_atom, excerpts);
    }
}

/* Most nodes are on no line that is shown, and this is all that they cost. */
static bool has_hidden_part(const struct excerpts *excerpts, uint32_t file, uint32_t begin,
                            uint32_t end)
{
    const bool *hidden = excerpts->hidden[file - 1];
    return hidden && begin < end && memchr(hidden + begin, true, end - begin);
}

static void reveal_own_text(struct excerpts *excerpts, const struct ast *node)
{
    const struct ast *site = ast_site(node);
    if (site->key && has_hidden_part(excerpts, site->file, site->key_begin, site->begin) &&
        !privacy_suspects(ast_key(site)))
        set_hidden(excerpts, ast_key_span(excerpts->diags->sources, node), false);
    bool has_text = ast_is(node, AST_STRING) || ast_is(node, AST_NUMBER);
    bool is_word = ast_is(node, AST_BOOL) || ast_is(node, AST_NULL);
    if ((has_text || is_word) && has_hidden_part(excerpts, node->file, node->begin, node->end) &&
        (is_word || privacy_allows(node)))
        set_hidden(excerpts, ast_span(node), false);
}

static void reveal(struct excerpts *excerpts, const struct ast *node)
{
    if (ast_has(node, AST_SUSPECT) && !ast_has(node, AST_KNOWN))
        return;
    if (!ast_has(node, AST_SYNTHETIC))
        reveal_own_text(excerpts, node);
    AST_EACH (child, node)
        reveal(excerpts, child);
}

void excerpts_want(struct excerpts *excerpts, struct span span)
{
    if (span.file)
        *VEC_PUSH(&excerpts->arena, &excerpts->wanted) = span;
}

const bool *excerpts_hidden(struct excerpts *excerpts, uint32_t file)
{
    if (!excerpts->hidden) {
        uint32_t file_count = excerpts->diags->sources->files.count;
        excerpts->hidden = ARENA_ARRAY(&excerpts->arena, bool *, file_count);
        hide_lines(excerpts);
        VEC_EACH (tree, &excerpts->diags->quotable)
            reveal(excerpts, *tree);
    }
    return excerpts->hidden[file - 1];
}

void excerpts_release(struct excerpts *excerpts)
{
    for (uint32_t i = 0; excerpts->hidden && i < excerpts->diags->sources->files.count; i++)
        free(excerpts->hidden[i]);
    arena_release(&excerpts->arena);
    excerpts->hidden = NULL;
}
