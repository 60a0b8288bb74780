#include "grammar/json5.h"

#include "grammar/json5_literal.h"
#include "grammar/json5_parser.gen.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>

/* What goes wrong within this many tokens of a mistake, on its line, is taken to be its echo. */
enum { QUIET_TOKENS = 3 };

static struct str text_of(const struct json5_reader *reader, struct span span)
{
    return (struct str){reader->source->text.data + span.begin, span.end - span.begin};
}

static struct json5_problem *add_problem(struct json5_reader *reader, enum json5_problem_kind kind,
                                         struct span span, const char *message)
{
    struct json5_problem *problem = VEC_PUSH(&reader->pool->arena, &reader->document.problems);
    *problem = (struct json5_problem){.kind = kind, .span = span, .message = message};
    reader->document.error_count += kind < JSON5_INVALID_UTF8;
    return problem;
}

static void stop(struct json5_reader *reader, enum json5_problem_kind kind, struct span span,
                 const char *message)
{
    add_problem(reader, kind, span, message);
    reader->stopped = reader->document.structure_lost = true;
}

/* The record, or NULL if the mistake only echoes an earlier one. */
static struct json5_problem *add_mistake(struct json5_reader *reader, struct span span,
                                         const char *message)
{
    bool on_new_line = span.begin > reader->suspect_until && !reader->document.structure_lost;
    if (span.end >= reader->suspect_until) {
        struct str rest = str_skip(buf_str(&reader->source->text), span.end);
        const char *line_end = memchr(rest.ptr, '\n', rest.len);
        reader->suspect_until =
            span.end + (uint32_t)(line_end ? (size_t)(line_end - rest.ptr) : rest.len);
    }
    bool is_echo = reader->stopped || (reader->token_count < reader->quiet_until && !on_new_line);
    reader->quiet_until = reader->token_count + QUIET_TOKENS;
    if (is_echo)
        return NULL;
    if (reader->document.error_count < JSON5_MAX_ERRORS)
        return add_problem(reader, JSON5_SYNTAX, span, message);
    stop(reader, JSON5_SYNTAX, span, "too many syntax errors; the rest of the file is not read");
    return NULL;
}

void json5_mistake(struct json5_reader *reader, struct span span, const char *message)
{
    add_mistake(reader, span, message);
}

void json5_missing_comma(struct json5_reader *reader, struct span next)
{
    /* A string that touches the next token has most likely lost its closing quote. */
    char last = reader->source->text.data[reader->previous_end - 1];
    reader->document.structure_lost |=
        reader->previous_end == next.begin && (last == '"' || last == '\'');
    struct span gap = {next.file, reader->previous_end, reader->previous_end};
    json5_mistake(reader, gap, "expected ',' after this value");
}

static int open_bracket(struct json5_reader *reader, int token, struct span span)
{
    if (reader->depth < JSON5_MAX_DEPTH) {
        reader->open_at[reader->depth++] = span.begin;
        return token;
    }
    stop(reader, JSON5_TOO_DEEP, span, "values are nested more than 128 levels deep");
    return TOKEN_DAMAGED;
}

/* Gives the bracket that closes the innermost container, whatever was typed. */
static int close_bracket(struct json5_reader *reader, int token, struct span span)
{
    if (!reader->depth)
        return token;
    uint32_t opener = reader->open_at[--reader->depth];
    int closer = reader->source->text.data[opener] == '{' ? '}' : ']';
    if (token == closer)
        return closer;
    if (!reader->document.structure_lost) {
        reader->quiet_until = 0;
        struct json5_problem *problem =
            add_mistake(reader, span, closer == '}' ? "expected '}'" : "expected ']'");
        if (problem)
            problem->opener = (struct span){span.file, opener, opener + 1};
    }
    reader->document.structure_lost = true;
    return closer;
}

static int stand_in(struct json5_reader *reader, struct span span, const char *message, int token)
{
    json5_mistake(reader, span, message);
    return token;
}

static int repair(struct json5_reader *reader, int token, struct span *span)
{
    switch (token) {
    case '{':
    case '[':
        return open_bracket(reader, token, *span);
    case TOKEN_END:
        span->begin = span->end = reader->previous_end;
        return close_bracket(reader, token, *span);
    case '}':
    case ']':
        return close_bracket(reader, token, *span);
    case '=':
        return stand_in(reader, *span, "expected ':', not '='", ':');
    case ';':
        return stand_in(reader, *span, "expected ',', not ';'", ',');
    case TOKEN_HASH_COMMENT:
        return stand_in(reader, *span, "a comment starts with '//', not '#'", TOKEN_COMMENT);
    case TOKEN_OPEN_COMMENT:
        reader->document.structure_lost = true;
        return stand_in(reader, *span, "this comment is never closed", TOKEN_COMMENT);
    case TOKEN_OPEN_STRING:
        reader->document.structure_lost = true;
        return stand_in(reader, *span, "this string is not closed on its line", TOKEN_DAMAGED);
    case TOKEN_CURLY_STRING:
        return stand_in(reader, *span, "curly quotes do not make a string; use straight ones (\")",
                        TOKEN_DAMAGED);
    default:
        return token;
    }
}

int json5_next_token(struct json5_reader *reader, struct span *span)
{
    reader->previous_end = reader->newest_end;
    reader->token_count++;
    for (;;) {
        int token = reader->stopped ? TOKEN_END : json5_scan(span, reader->scanner);
        token = repair(reader, token, span);
        if (token != TOKEN_COMMENT) {
            reader->newest_end = span->end;
            return token;
        }
        *VEC_PUSH(&reader->sources->arena, &reader->source->comments) = *span;
    }
}

static bool is_plain_ascii(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '\\' || (unsigned char)text.ptr[i] >= 0x80)
            return false;
    }
    return true;
}

static bool decode(struct json5_reader *reader, struct str text, struct str *decoded)
{
    buf_truncate(&reader->scratch, 0);
    bool valid = json5_unescape(&reader->scratch, text);
    *decoded = arena_copy(&reader->pool->arena, buf_str(&reader->scratch));
    return valid;
}

static bool decode_string(struct json5_reader *reader, struct span span, struct str *decoded)
{
    struct str inside = text_of(reader, (struct span){span.file, span.begin + 1, span.end - 1});
    if (is_plain_ascii(inside)) {
        *decoded = arena_copy(&reader->pool->arena, inside);
        return true;
    }
    if (!decode(reader, inside, decoded)) {
        json5_mistake(reader, span, "invalid escape in this string; a backslash is written '\\\\'");
        return false;
    }
    if (!utf8_valid(inside))
        add_problem(reader, JSON5_INVALID_UTF8, span,
                    "this string is not UTF-8, so some of its characters cannot be read; "
                    "save the file as UTF-8");
    return true;
}

struct ast *json5_string(struct json5_reader *reader, struct span span)
{
    struct ast *node = ast_new(reader->pool, AST_STRING, span);
    struct str text;
    if (!decode_string(reader, span, &text))
        ast_mark(node, AST_INVALID);
    ast_set_text(node, text);
    return node;
}

struct ast *json5_number(struct json5_reader *reader, struct span span, unsigned flags)
{
    struct ast *node = ast_new(reader->pool, AST_NUMBER, span);
    ast_set_text(node, arena_copy(&reader->pool->arena, text_of(reader, span)));
    ast_mark(node, flags);
    return node;
}

static const char *describe_word(struct str word)
{
    if (str_eq_ascii_nocase(word, STR("true")) || str_eq_ascii_nocase(word, STR("false")) ||
        str_eq_ascii_nocase(word, STR("null")))
        return "true, false and null are written in lower case";
    if (str_starts_with(word, STR("```")))
        return "a Markdown code fence is not part of JSON5";
    if (word.len > 1 && word.ptr[0] == '0' && isdigit((unsigned char)word.ptr[1]))
        return "a number cannot start with 0; if this is text, put it in quotes";
    return "expected a value; text must be in quotes";
}

struct ast *json5_word(struct json5_reader *reader, struct span span)
{
    struct str word = text_of(reader, span);
    bool is_true = str_is(word, "true");
    if (is_true || str_is(word, "false")) {
        struct ast *node = ast_new(reader->pool, AST_BOOL, span);
        node->size = is_true;
        return node;
    }
    if (str_is(word, "null"))
        return ast_new(reader->pool, AST_NULL, span);
    if (str_is(word, "Infinity") || str_is(word, "NaN"))
        return json5_number(reader, span, 0);
    json5_mistake(reader, span, describe_word(word));
    struct ast *node = ast_new(reader->pool, AST_STRING, span);
    ast_set_text(node, arena_copy(&reader->pool->arena, word));
    ast_mark(node, AST_INVALID);
    return node;
}

struct ast *json5_damaged(struct json5_reader *reader, struct span span)
{
    struct ast *node = ast_new(reader->pool, AST_ABSENT, span);
    ast_mark(node, AST_INVALID);
    return node;
}

/* A key is reduced before the next token is read, so the depth is still that of its object. */
static struct json5_key *begin_key(struct json5_reader *reader, struct span span)
{
    struct json5_key *key = &reader->keys[reader->depth];
    key->begin = span.begin;
    key->suspect = span.begin < reader->suspect_until;
    return key;
}

struct json5_key *json5_quoted_key(struct json5_reader *reader, struct span span)
{
    struct json5_key *key = begin_key(reader, span);
    decode_string(reader, span, &key->text);
    return key;
}

/* Without quotes, \u is the only escape. */
static bool has_other_escapes(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '\\' && !str_starts_with(str_skip(text, i), STR("\\u")))
            return true;
    }
    return false;
}

struct json5_key *json5_bare_key(struct json5_reader *reader, struct span span, bool is_plain)
{
    struct json5_key *key = begin_key(reader, span);
    struct str text = text_of(reader, span);
    if (is_plain)
        key->text = arena_copy(&reader->pool->arena, text);
    else if (!decode(reader, text, &key->text) || has_other_escapes(text) ||
             !json5_is_identifier(key->text))
        json5_mistake(reader, span, "this key must be in quotes");
    return key;
}

struct ast *json5_member(const struct json5_key *key, struct ast *value)
{
    ast_set_key(value, key->text);
    value->key_begin = key->begin;
    if (key->suspect)
        ast_mark(value, AST_SUSPECT);
    return value;
}

struct ast *json5_add_member(struct json5_reader *reader, struct ast *object, struct ast *member)
{
    if (!member || ast_has(member, AST_SUSPECT))
        ast_mark(object, AST_INVALID);
    if (!member)
        return object;
    struct ast *earlier = ast_find(object, ast_key(member));
    if (!earlier) {
        ast_append(reader->pool, object, member);
        return object;
    }
    if (!ast_has(member, AST_SUSPECT)) {
        struct json5_problem *problem =
            add_problem(reader, JSON5_DUPLICATE_KEY, ast_key_span(reader->sources, member),
                        "this key is set twice, and only the last value counts");
        problem->member = earlier;
        problem->replaced = ast_snapshot(reader->pool, earlier);
    }
    ast_assign(earlier, member);
    return object;
}

struct ast *json5_add_item(struct json5_reader *reader, struct ast *array, struct ast *item)
{
    ast_append(reader->pool, array, item);
    return array;
}

struct ast *json5_close(struct ast *container, struct span bracket)
{
    container->end = bracket.end;
    return container;
}

/* Why the bytes are not UTF-8 text at all, or NULL. */
static const char *describe_binary(struct str text)
{
    bool has_mark =
        str_starts_with(text, STR("\xff\xfe")) || str_starts_with(text, STR("\xfe\xff"));
    if (has_mark || (text.len >= 2 && !text.ptr[0] != !text.ptr[1]))
        return "the file is in UTF-16; save it as UTF-8";
    return memchr(text.ptr, '\0', text.len) ? "the file holds NUL bytes; save it as UTF-8 text"
                                            : NULL;
}

struct json5_document json5_read(struct sources *sources, struct source *source,
                                 struct ast_pool *pool)
{
    struct json5_reader reader = {.sources = sources, .source = source, .pool = pool};
    const char *why = describe_binary(buf_str(&source->text));
    if (why) {
        stop(&reader, JSON5_NOT_TEXT, (struct span){source->number, 0, 0}, why);
        return reader.document;
    }
    json5_scanner_open(&reader);
    json5_yyparse(&reader);
    json5_scanner_close(&reader);
    buf_release(&reader.scratch);
    return reader.document;
}

void json5_each_atom(const struct sources *sources, struct span range,
                     void (*visit)(void *context, struct span span), void *context)
{
    struct str text = source_text(sources, range);
    if (describe_binary(text)) {
        visit(context, range);
        return;
    }
    struct source part = {0};
    buf_add(&part.text, text);
    struct json5_reader reader = {.source = &part};
    json5_scanner_open(&reader);
    struct span span = {0};
    for (int token; (token = json5_scan(&span, reader.scanner)) != TOKEN_END;) {
        if (token >= TOKEN_STRING)
            visit(context,
                  (struct span){range.file, range.begin + span.begin, range.begin + span.end});
    }
    json5_scanner_close(&reader);
    buf_release(&part.text);
}
