#include "compiler/load/read.h"

#include "grammar/json5.h"
#include "stdlib/base/file.h"

#include <unistd.h>

bool read_text(const struct config *config, const char *path, size_t limit, struct buf *text,
               struct error *error)
{
    const struct buf *given = config->texts ? map_get(config->texts, str_from(path)) : NULL;
    if (given) {
        buf_add(text, buf_str(given));
        return true;
    }
    if (strcmp(path, "-") != 0)
        return file_read(path, limit, text, error);
    return fd_read_all(STDIN_FILENO, limit, text, error) ||
           error_wrap(error, "cannot read standard input");
}

static void report_problem(struct diags *diags, const struct json5_problem *problem)
{
    const char *const rules[] = {
        [JSON5_SYNTAX] = RULE_ID(syntax),
        [JSON5_NOT_TEXT] = RULE_ID(encoding),
        [JSON5_TOO_DEEP] = RULE_ID(too_large),
        [JSON5_DUPLICATE_KEY] = RULE_ID(duplicate_key),
    };
    enum severity severity = problem->kind < JSON5_INVALID_UTF8 ? SEVERITY_ERROR : SEVERITY_WARNING;
    struct diag *diag =
        diag_at_span(diags, severity, rules[problem->kind], problem->span, "%s", problem->message);
    diag->node = problem->member;
    diag_also_span(diags, diag, problem->opener, STR("to close this"));
    diag_also_span(diags, diag, ast_key_span(diags->sources, problem->replaced),
                   STR("this earlier value is lost"));
    diags_allow_quoting(diags, problem->replaced);
}

struct ast *read_tree(struct config *config, struct source *source)
{
    struct json5_document document = json5_read(&config->sources, source, &config->pool);
    VEC_EACH (problem, &document.problems) {
        if (problem->kind == JSON5_INVALID_UTF8)
            *VEC_PUSH(&config->arena, &config->invalid_utf8) = *problem;
        else
            report_problem(&config->diags, problem);
    }
    config->unparsable |= document.error_count > 0;
    config->structure_lost |= document.structure_lost;
    return document.root;
}

void read_report_encoding(struct config *config)
{
    /* OpenClaw reads such a string, with other characters in place of those that are lost. */
    enum severity severity = config->target == TARGET_OPENCLAW ? SEVERITY_WARNING : SEVERITY_ERROR;
    VEC_EACH (problem, &config->invalid_utf8)
        diag_at_span(&config->diags, severity, RULE_ID(encoding), problem->span, "%s",
                     problem->message);
}
