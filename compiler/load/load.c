#include "compiler/load/load.h"

#include "compiler/load/read.h"
#include "compiler/load/variables.h"
#include "compiler/migrate/migrate.h"
#include "compiler/validate/semantic/semantic.h"
#include "compiler/validate/validate.h"
#include "stdlib/base/file.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>
#include <errno.h>

/* A generous guess at what the tree, the program and the analyses take. */
enum { HEAP_PER_SOURCE_BYTE = 16 };

/* Whether a comment reads "occ: target NAME". */
static bool names_target(struct str comment, struct str *name)
{
    if (str_consume(&comment, STR("/*")))
        comment = str_first(comment, comment.len - size_min(comment.len, 2));
    else
        comment = str_skip(comment, 2);
    comment = unicode_trim(comment);
    if (!str_consume(&comment, STR("occ:")))
        return false;
    comment = unicode_trim(comment);
    bool found = str_consume(&comment, STR("target"));
    *name = unicode_trim(comment);
    return found;
}

static enum target target_in_comments(struct config *config)
{
    VEC_EACH (comment, &config->sources.files.items[0]->comments) {
        struct str name;
        if (!names_target(source_text(&config->sources, *comment), &name))
            continue;
        if (target_named(name))
            return target_named(name);
        diag_at_span(&config->diags, SEVERITY_WARNING, RULE_ID(target_comment), *comment,
                     "the target is 'engine' or 'openclaw', not %s",
                     diag_quote_str(&config->diags, name));
    }
    return TARGET_ENGINE;
}

static void check_one_roster(struct config *config, const struct ast *agents)
{
    const struct ast *first = NULL;
    AST_EACH (member, ast_is(agents, AST_OBJECT) ? agents : NULL) {
        struct str key = ast_key(member);
        bool is_nested = config_is_nested_agent(key);
        if (is_nested ? ast_has(member, AST_INVALID | AST_SUSPECT)
                      : !str_is(key, "entries") && !str_is(key, "list"))
            continue;
        if (!first) {
            first = member;
        } else if (!is_nested || !config_is_nested_agent(ast_key(first))) {
            struct diag *diag =
                diag_at_key(&config->diags, SEVERITY_ERROR, RULE_ID(mixed_roster), member,
                            "a file has one roster: 'entries', 'list', or agents under their ids");
            diag_also_span(&config->diags, diag, ast_key_span(&config->sources, first),
                           STR("the first roster starts here"));
            return;
        }
    }
}

/* What follows a hyphen, as in 2026.9.6-beta.1, is no part of the order. */
static void check_release(struct config *config)
{
    const struct ast *written_by = ast_at(config->root, "meta.lastTouchedVersion");
    struct str release;
    struct str suffix;
    str_cut(ast_str(written_by), '-', &release, &suffix);
    str_consume(&release, STR("v"));
    if (!isdigit((unsigned char)str_ptr(release)[0]) ||
        strverscmp(arena_copy(&config->arena, release).ptr, schema_release) <= 0)
        return;
    diag_at(&config->diags, SEVERITY_NOTE, RULE_ID(newer_release), written_by,
            "a newer OpenClaw wrote this file; occ knows %s, and may reject keys added since",
            schema_release);
}

/* Reads and parses the config's own file. A file that is too large gives a NULL root. */
static bool open_config(struct config *config, const char *path, struct ast **root,
                        struct error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    config->diags.sources = &config->sources;
    config->folder = arena_copy(&config->arena, path_folder(str_from(path)));
    AUTO(buf_release) struct buf text = {0};
    bool is_read = read_text(config, path, CONFIG_MAX_BYTES, &text, error);
    if (!is_read && error->system != EFBIG)
        return false;
    struct source *source =
        sources_add(&config->sources, str_from(is_stdin ? "<stdin>" : path), &text);
    heap_expect(HEAP_PER_SOURCE_BYTE * source->text.len);
    if (is_read)
        *root = read_tree(config, source);
    else
        diag_at(&config->diags, SEVERITY_ERROR, RULE_ID(too_large), NULL,
                "the file is over the limit of %zu MiB", CONFIG_MAX_BYTES / MIB);
    diags_allow_quoting(&config->diags, *root);
    return true;
}

bool config_parse(struct config *config, const char *path, struct error *error)
{
    struct ast *root = NULL;
    config->target = TARGET_ENGINE;
    if (!open_config(config, path, &root, error))
        return false;
    read_report_encoding(config);
    config->root = diags_failed(&config->diags) ? NULL : root;
    if (root && config->diags.records.count) {
        /* The schema says which values the excerpts may show. Its own verdict is not wanted. */
        config->structure_lost = true;
        config->target = TARGET_OPENCLAW;
        validate(config, root);
    }
    return true;
}

bool config_load(struct config *config, const struct config_options *options, struct error *error)
{
    struct ast *root = NULL;
    config->purpose = options->purpose;
    config->texts = options->texts;
    if (!open_config(config, options->path, &root, error))
        return false;
    config->target = options->target                          ? options->target
                     : options->purpose == CONFIG_FOR_COMPILE ? TARGET_ENGINE
                                                              : target_in_comments(config);
    if (!root)
        return true;
    read_includes(config, root);
    read_report_encoding(config);
    variables_substitute(config, root);
    if (ast_is(root, AST_OBJECT) && !config->structure_lost)
        migrate(config, root);
    validate(config, root);
    variables_settle(config, root);
    if (!config->unparsable && ast_is(root, AST_OBJECT)) {
        config->root = root;
        check_one_roster(config, ast_get(root, "agents"));
        validate_semantics(config);
        check_release(config);
    }
    return true;
}
