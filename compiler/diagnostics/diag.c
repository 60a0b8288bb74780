#include "compiler/diagnostics/diag.h"

#include "compiler/diagnostics/privacy.h"
#include "stdlib/base/unicode.h"

enum { RECORDS_WITH_HINTS = 200, QUOTED_CHARS = 64 };

const char *severity_name(enum severity severity)
{
    static const char *const names[SEVERITY_COUNT] = {"note", "warning", "error"};
    return names[severity];
}

struct diag *diag_vadd(struct diags *diags, enum severity severity, const char *rule,
                       const struct ast *node, struct span span, const char *format, va_list args)
{
    struct diag *diag = ARENA_NEW(&diags->arena, struct diag);
    *diag = (struct diag){.rule = rule, .severity = severity, .node = node, .span = span};
    diag->message = arena_vprintf(&diags->arena, format, args);
    *VEC_PUSH(&diags->arena, &diags->records) = diag;
    diags->counts[severity]++;
    return diag;
}

struct diag *diag_at(struct diags *diags, enum severity severity, const char *rule,
                     const struct ast *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct diag *diag = diag_vadd(diags, severity, rule, node, ast_span(node), format, args);
    va_end(args);
    return diag;
}

struct diag *diag_at_key(struct diags *diags, enum severity severity, const char *rule,
                         const struct ast *node, const char *format, ...)
{
    struct span key = ast_key_span(diags->sources, node);
    va_list args;
    va_start(args, format);
    struct diag *diag = diag_vadd(diags, severity, rule, node, key, format, args);
    va_end(args);
    return diag;
}

struct diag *diag_at_span(struct diags *diags, enum severity severity, const char *rule,
                          struct span span, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct diag *diag = diag_vadd(diags, severity, rule, NULL, span, format, args);
    va_end(args);
    return diag;
}

void diag_also_span(struct diags *diags, struct diag *diag, struct span span, struct str message)
{
    if (!span.file)
        return;
    struct diag_place **link = &diag->places;
    while (*link)
        link = &(*link)->next;
    *link = ARENA_NEW(&diags->arena, struct diag_place);
    **link = (struct diag_place){.span = span, .message = message};
}

void diag_also(struct diags *diags, struct diag *diag, const struct ast *node, const char *format,
               ...)
{
    va_list args;
    va_start(args, format);
    diag_also_span(diags, diag, ast_span(node), arena_vprintf(&diags->arena, format, args));
    va_end(args);
}

void diag_hint(struct diags *diags, struct diag *diag, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    diag->hint = arena_vprintf(&diags->arena, format, args);
    va_end(args);
}

void diag_suggest(struct diags *diags, struct diag *diag, struct str name)
{
    if (name.len)
        diag_hint(diags, diag, "did you mean %s?", diag_quote_str(diags, name));
}

bool diags_want_hints(const struct diags *diags)
{
    return diags->records.count <= RECORDS_WITH_HINTS;
}

const char *diag_quote_str(struct diags *diags, struct str text)
{
    struct str shown = utf8_first_chars(text, QUOTED_CHARS);
    if (privacy_suspects(shown))
        return "'***'";
    const char *cut = shown.len < text.len ? "..." : "";
    return arena_printf(&diags->arena, "'%.*s%s'", STR_ARG(shown), cut).ptr;
}

const char *diag_quote(struct diags *diags, const struct ast *node)
{
    switch (ast_kind(node)) {
    case AST_ABSENT:
        return "nothing";
    case AST_NULL:
        return "null";
    case AST_BOOL:
        return ast_bool(node, false) ? "true" : "false";
    case AST_ARRAY:
        return "an array";
    case AST_OBJECT:
        return "an object";
    default:
        break;
    }
    if (!privacy_allows(node))
        return ast_has(node, AST_SECRET) ? "a secret" : "'***'";
    return diag_quote_str(diags,
                          ast_is(node, AST_NUMBER) ? str_from(node->text) : ast_written(node));
}

void diags_allow_quoting(struct diags *diags, const struct ast *tree)
{
    if (tree)
        *VEC_PUSH(&diags->arena, &diags->quotable) = tree;
}

void diag_suppress(struct diags *diags, struct diag *diag)
{
    diags->counts[diag->severity] -= !diag->suppressed;
    diag->suppressed = true;
}

void diags_release(struct diags *diags)
{
    arena_release(&diags->arena);
    *diags = (struct diags){0};
}
