#include "compiler/validate/semantic/semantic.h"

#include "compiler/validate/semantic/check.h"
#include "stdlib/base/unicode.h"

#define SEVERITY_SILENT SEVERITY_COUNT

struct row {
    enum severity for_engine;
    unsigned rule;
    const char *paths;
    void (*run)(struct check *check, struct ast *node);
    const char *pattern;
    const char *what;
    bool is_about_keys;
};

static const struct row rows[] = {
#define CHECK(engine, rule, paths, name)                                                           \
    {SEVERITY_##engine, CONFIG_RULE_##rule, paths, check_##name, NULL, NULL, false},
#define FORM(engine, rule, paths, pattern, what)                                                   \
    {SEVERITY_##engine, CONFIG_RULE_##rule, paths, NULL, pattern, what, false},
#define KEYS(engine, rule, paths, pattern, what)                                                   \
    {SEVERITY_##engine, CONFIG_RULE_##rule, paths, NULL, pattern, what, true},
#include "compiler/validate/semantic/checks.def"
};

VPRINTF_LIKE(4)
static struct diag *fail(struct check *check, struct ast *node, bool at_key, const char *format,
                         va_list args)
{
    struct config *config = check->config;
    struct span span = at_key ? ast_key_span(&config->sources, node) : ast_span(node);
    if (check->severity == SEVERITY_ERROR)
        ast_mark(node, AST_INVALID);
    return diag_vadd(&config->diags, check->severity, check->rule, node, span, format, args);
}

struct diag *check_fail(struct check *check, struct ast *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct diag *diag = fail(check, node, ast_kind(node) >= AST_ARRAY, format, args);
    va_end(args);
    return diag;
}

struct diag *check_fail_key(struct check *check, struct ast *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct diag *diag = fail(check, node, true, format, args);
    va_end(args);
    return diag;
}

const char *check_quote(struct check *check, const struct ast *node)
{
    return diag_quote(&check->config->diags, node);
}

bool check_matches(struct check *check, const char *pattern, struct str text)
{
    return pattern_matches(&check->config->patterns, pattern, text);
}

struct str check_text(const struct ast *node, const char *path)
{
    return unicode_trim(ast_str(ast_at(node, path)));
}

struct str check_folded(struct check *check, const struct ast *node)
{
    return unicode_fold(&check->scratch, ast_str(node));
}

static void check_form(struct check *check, const struct row *row, struct ast *node)
{
    if (row->is_about_keys) {
        if (!check_matches(check, row->pattern, ast_key(node)))
            check_fail_key(check, node, "OpenClaw needs %s here", row->what);
        return;
    }
    struct str text = ast_str(node);
    if (ast_is(node, AST_NUMBER))
        text = arena_printf(&check->scratch, "%f", ast_number(node, 0));
    else if (!ast_is(node, AST_STRING))
        return;
    if (!check_matches(check, row->pattern, text))
        check_fail(check, node, "expected %s, not %s", row->what, check_quote(check, node));
}

static void run_row(struct config *config, const struct row *row, enum severity severity)
{
    struct check check = {.config = config, .rule = config_rules[row->rule].id};
    struct nodes found = paths_find(&check.scratch, config->root, row->paths);
    unsigned unfit = AST_INVALID | (config->target == TARGET_ENGINE ? AST_UNSET : 0);
    VEC_EACH (node, &found) {
        check.severity = severity;
        if (ast_has(*node, unfit) && *node != config->root)
            continue;
        if (row->run)
            row->run(&check, *node);
        else
            check_form(&check, row, *node);
    }
    map_release(&check.memo);
    arena_release(&check.scratch);
}

void validate_semantics(struct config *config)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        enum severity severity =
            config->target == TARGET_OPENCLAW ? SEVERITY_ERROR : row->for_engine;
        if (severity != SEVERITY_SILENT)
            run_row(config, row, severity);
    }
}
