#include "compiler/lint/silence.h"

#include "compiler/diagnostics/rule_docs.h"
#include "compiler/lint/lint.h"

#include <ctype.h>

#define UNUSED_IGNORE "unused-ignore"

struct directive {
    struct span comment;
    struct str rule;
    bool used;
    bool meets_error;
};

struct silencer {
    struct config *config;
    struct arena arena;
    VEC(struct directive *) directives;
    struct map by_place;
    struct buf key;
};

static bool read_directive(struct str comment, struct str *rule)
{
    comment = unicode_trim(str_skip(comment, 2));
    if (!str_consume(&comment, STR("occ:")))
        return false;
    comment = unicode_trim(comment);
    if (!str_consume(&comment, STR("ignore")))
        return false;
    comment = unicode_trim(comment);
    size_t len = 0;
    while (len < comment.len &&
           (isalnum((unsigned char)comment.ptr[len]) || memchr("-_", comment.ptr[len], 2)))
        len++;
    *rule = str_first(comment, len);
    return true;
}

static struct str place_key(struct silencer *silencer, struct span span, struct str rule)
{
    uint32_t place[] = {span.file, source_position(&silencer->config->sources, span).line};
    buf_truncate(&silencer->key, 0);
    buf_add(&silencer->key, (struct str){(const char *)place, sizeof place});
    buf_add(&silencer->key, rule);
    return buf_str(&silencer->key);
}

static bool starts_its_line(const struct source *source, struct span comment)
{
    const char *text = source->text.data;
    uint32_t at = comment.begin;
    while (at && (text[at - 1] == ' ' || text[at - 1] == '\t'))
        at--;
    return !at || text[at - 1] == '\n' || text[at - 1] == '\r';
}

/* From the last comment back, so that each of a run finds the text after the run at once. */
static void collect(struct silencer *silencer, const struct source *source)
{
    struct span next_text = {0};
    uint32_t next_comment = UINT32_MAX;
    for (uint32_t i = source->comments.count; i-- > 0;) {
        struct span comment = source->comments.items[i];
        uint32_t after = comment.end;
        while (isspace((unsigned char)source->text.data[after]))
            after++;
        if (after != next_comment)
            next_text = (struct span){comment.file, after, after};
        next_comment = comment.begin;

        struct str rule;
        if (!read_directive(source_text(&silencer->config->sources, comment), &rule))
            continue;
        struct directive *directive = ARENA_NEW(&silencer->arena, struct directive);
        *directive = (struct directive){.comment = comment, .rule = rule};
        *VEC_PUSH(&silencer->arena, &silencer->directives) = directive;
        struct span place = starts_its_line(source, comment) ? next_text : comment;
        map_put(&silencer->by_place, arena_copy(&silencer->arena, place_key(silencer, place, rule)),
                directive);
    }
}

static struct directive *directive_at(struct silencer *silencer, struct span span, const char *rule)
{
    return span.file ? map_get(&silencer->by_place, place_key(silencer, span, str_from(rule)))
                     : NULL;
}

static struct directive *directive_for(struct silencer *silencer, const struct diag *diag)
{
    struct directive *found = directive_at(silencer, diag->span, diag->rule);
    for (const struct ast *node = diag->node; !found && node; node = node->parent) {
        node = ast_origin(node);
        if (node->parent)
            found = directive_at(silencer, (struct span){node->file, node->key_begin, node->end},
                                 diag->rule);
    }
    return found;
}

static void report_unused(struct config *config, const struct rule_docs *docs,
                          const struct directive *directive)
{
    struct diags *diags = &config->diags;
    if (!rule_docs_find(docs, directive->rule)) {
        struct diag *diag =
            diag_at_span(diags, SEVERITY_WARNING, UNUSED_IGNORE, directive->comment,
                         "there is no rule %s to ignore", diag_quote_str(diags, directive->rule));
        if (diags_want_hints(diags))
            diag_suggest(diags, diag, rule_docs_nearest(docs, directive->rule));
    } else if (directive->meets_error) {
        diag_at_span(diags, SEVERITY_WARNING, UNUSED_IGNORE, directive->comment,
                     "an error cannot be ignored");
    } else if (config->purpose == CONFIG_FOR_CHECK &&
               !lint_is_for_other_target(directive->rule, config->target)) {
        diag_at_span(diags, SEVERITY_WARNING, UNUSED_IGNORE, directive->comment,
                     "there is no %s finding here to ignore",
                     diag_quote_str(diags, directive->rule));
    }
}

static void apply_directives(struct silencer *silencer)
{
    struct diags *diags = &silencer->config->diags;
    VEC_EACH (diag, &diags->records) {
        struct directive *directive = directive_for(silencer, *diag);
        if (directive && (*diag)->severity == SEVERITY_ERROR) {
            directive->meets_error = true;
        } else if (directive) {
            directive->used = true;
            diag_suppress(diags, *diag);
        }
    }
    struct rule_docs docs = rule_docs_read(&silencer->arena);
    VEC_EACH (directive, &silencer->directives) {
        if (!(*directive)->used)
            report_unused(silencer->config, &docs, *directive);
    }
}

void silence_apply(struct config *config)
{
    struct silencer silencer = {.config = config};
    VEC_EACH (source, &config->sources.files)
        collect(&silencer, *source);
    if (silencer.directives.count)
        apply_directives(&silencer);
    buf_release(&silencer.key);
    map_release(&silencer.by_place);
    arena_release(&silencer.arena);
}
