#include "compiler/validate/mismatch.h"

#include "compiler/config/paths.h"
#include "compiler/diagnostics/privacy.h"
#include "compiler/validate/validate.h"

enum { CHOICES_LISTED = 10 };

/* What a value could have been, in words. */
struct choices {
    struct config *config;
    struct strs words;
    struct suggestion suggestion;
    bool lists_values;
};

static const struct {
    unsigned types;
    const char *words;
} type_words[] = {
    {SCHEMA_STRING, "a string"},
    {SCHEMA_INTEGER | SCHEMA_FRACTION, "a number"},
    {SCHEMA_INTEGER, "a whole number"},
    {SCHEMA_BOOLEAN, "a boolean"},
    {SCHEMA_ARRAY, "an array"},
    {SCHEMA_OBJECT, "an object"},
    {SCHEMA_NULL, "null"},
};

static bool is_offered(const struct config *config, const struct schema_node *schema)
{
    return config->target == TARGET_ENGINE || !(schema->flags & SCHEMA_EXTENSION);
}

/* "'port'", or "an item of 'roles'". */
static const char *subject(struct diags *diags, const struct ast *node)
{
    if (!node->parent)
        return "the config";
    if (node->key)
        return diag_quote_str(diags, ast_key(node));
    return arena_printf(&diags->arena, "an item of %s", subject(diags, node->parent)).ptr;
}

static void add_words(struct choices *choices, const char *words)
{
    if (!strs_contain(&choices->words, str_from(words)))
        strs_push(&choices->config->diags.arena, &choices->words, str_from(words));
}

static const char *describe_strings(struct diags *diags, const struct schema_node *schema)
{
    SCHEMA_EACH (constraint, schema_constraints, schema->constraints) {
        if (constraint->keyword == SCHEMA_PATTERN)
            return arena_printf(&diags->arena, "a string that matches %s",
                                schema_str(constraint->text).ptr)
                .ptr;
    }
    return "a string";
}

static void add_choices(struct choices *choices, const struct schema_node *schema)
{
    struct diags *diags = &choices->config->diags;
    SCHEMA_EACH (value, schema_entries, schema->values) {
        struct str name = schema_str(value->name);
        add_words(choices, value->flags == SCHEMA_STRING ? diag_quote_str(diags, name) : name.ptr);
        if (diags_want_hints(diags) && value->flags == SCHEMA_STRING)
            suggest_consider(&choices->suggestion, name);
        choices->lists_values = true;
    }
    SCHEMA_EACH (branch, schema_entries, schema->branches) {
        if (is_offered(choices->config, &schema_nodes[branch->node]))
            add_choices(choices, &schema_nodes[branch->node]);
    }
    if (schema->flags & SCHEMA_REFERENCE) {
        add_words(choices, "a secret reference");
        return;
    }
    unsigned types = schema->values.count || schema->branches.count ? 0 : schema->types;
    for (size_t i = 0; i < COUNT_OF(type_words); i++) {
        if ((types & type_words[i].types) != type_words[i].types)
            continue;
        bool explains = type_words[i].types == SCHEMA_STRING && choices->suggestion.typed.len;
        add_words(choices, explains ? describe_strings(diags, schema) : type_words[i].words);
        types &= ~type_words[i].types;
    }
}

static const char *list_choices(const struct choices *choices)
{
    AUTO(buf_release) struct buf text = {0};
    size_t count = choices->words.count;
    for (size_t i = 0; i < size_min(count, CHOICES_LISTED); i++)
        buf_printf(&text, "%s%s",
                   !i              ? ""
                   : i + 1 < count ? ", "
                                   : " or ",
                   choices->words.items[i].ptr);
    if (count > CHOICES_LISTED)
        buf_printf(&text, " or one of %zu more", count - CHOICES_LISTED);
    return arena_copy(&choices->config->diags.arena, buf_str(&text)).ptr;
}

static const char *describe(struct diags *diags, const struct ast *node, bool with_type)
{
    bool has_text = ast_is(node, AST_STRING) || ast_is(node, AST_NUMBER);
    if (has_text && (with_type || !privacy_allows(node)))
        return ast_is(node, AST_STRING) ? "a string" : "a number";
    return ast_is(node, AST_NUMBER) ? node->text : diag_quote(diags, node);
}

static void hint_at_variable(struct config *config, struct diag *diag, const struct ast *node)
{
    if (ast_has(node, AST_UNSET))
        diag_hint(&config->diags, diag, "the variable %.*s is not set",
                  STR_ARG(config_unset_variable(config, node)));
    else if (ast_has(node, AST_SUBSTITUTED))
        diag_hint(&config->diags, diag, "once its variables are substituted");
}

static void report_choices(struct choices *choices, const struct ast *node, bool is_wrong_type)
{
    struct diags *diags = &choices->config->diags;
    const char *rule = is_wrong_type ? RULE_ID(wrong_type) : RULE_ID(invalid_value);
    bool names_type = is_wrong_type && ast_is(node, AST_STRING);
    struct diag *diag =
        diag_at(diags, SEVERITY_ERROR, rule, node, "%s must be %s, not %s", subject(diags, node),
                list_choices(choices), describe(diags, node, names_type));
    struct str text = ast_written(node);
    if (ast_has(node, AST_SUBSTITUTED | AST_UNSET) && is_wrong_type)
        diag_hint(diags, diag, "a variable always gives a string");
    else if (ast_has(node, AST_SUBSTITUTED | AST_UNSET))
        hint_at_variable(choices->config, diag, node);
    else if (names_type && (str_is(text, "true") || str_is(text, "false")) &&
             strs_contain(&choices->words, STR("a boolean")))
        diag_hint(diags, diag, "write it without quotes");
    else
        diag_suggest(diags, diag, choices->suggestion.best);
}

static bool has_type(const struct ast *node, unsigned types)
{
    return validate_type_of(node) & types;
}

void mismatch_value(struct config *config, const struct ast *node, const struct schema_node *schema)
{
    struct choices choices = {.config = config};
    if (ast_is(node, AST_STRING))
        choices.suggestion.typed = ast_str(node);
    add_choices(&choices, schema);
    report_choices(&choices, node, !has_type(node, schema->types));
}

void mismatch_tag(struct config *config, const struct ast *object, struct str key,
                  const struct schema_node *schema)
{
    const struct ast *tag = ast_find(object, key);
    struct choices choices = {.config = config, .suggestion.typed = ast_str(tag)};
    SCHEMA_EACH (branch, schema_entries, schema->branches) {
        const struct schema_entry *member = validate_find_member(&schema_nodes[branch->node], key);
        if (member)
            add_choices(&choices, &schema_nodes[member->node]);
    }
    if (tag)
        report_choices(&choices, tag, !ast_is(tag, AST_STRING));
    else
        diag_at(&config->diags, SEVERITY_ERROR, RULE_ID(missing_key), object,
                "%s needs the key '%.*s', which is %s", subject(&config->diags, object),
                STR_ARG(key), list_choices(&choices));
}

static struct str describe_size(struct arena *arena, const struct schema_constraint *constraint)
{
    bool is_least = constraint->keyword == SCHEMA_MIN_SIZE;
    if (is_least && constraint->number == 1)
        return STR("not be empty");
    const char *unit = constraint->types == SCHEMA_STRING  ? "character"
                       : constraint->types == SCHEMA_ARRAY ? "item"
                                                           : "key";
    return arena_printf(arena, "have at %s %.16g %s%s", is_least ? "least" : "most",
                        constraint->number, unit, constraint->number == 1 ? "" : "s");
}

static struct str describe_constraint(struct arena *arena,
                                      const struct schema_constraint *constraint)
{
    switch (constraint->keyword) {
    case SCHEMA_MINIMUM:
        return arena_printf(arena, "be at least %.16g", constraint->number);
    case SCHEMA_ABOVE:
        return arena_printf(arena, "be more than %.16g", constraint->number);
    case SCHEMA_MAXIMUM:
        return arena_printf(arena, "be at most %.16g", constraint->number);
    case SCHEMA_MIN_SIZE:
    case SCHEMA_MAX_SIZE:
        return describe_size(arena, constraint);
    case SCHEMA_PATTERN:
        if (str_is(schema_str(constraint->text), "\\S"))
            return STR("not be blank");
        return arena_printf(arena, "match %s", schema_str(constraint->text).ptr);
    case SCHEMA_URL:
        return STR("be a URL, with its scheme");
    case SCHEMA_UNIQUE:
        return STR("not hold the same item twice");
    default:
        return STR("not combine these settings");
    }
}

void mismatch_constraint(struct config *config, const struct ast *node,
                         const struct schema_constraint *constraint)
{
    struct diags *diags = &config->diags;
    struct diag *diag =
        diag_at(diags, SEVERITY_ERROR, RULE_ID(invalid_value), node, "%s must %s",
                subject(diags, node), describe_constraint(&diags->arena, constraint).ptr);
    hint_at_variable(config, diag, node);
}

struct suggestion mismatch_suggest_key(const struct ast *member, const struct schema_node *object)
{
    struct suggestion suggestion = {.typed = ast_key(member)};
    SCHEMA_EACH (entry, schema_entries, object->members)
        suggest_consider(&suggestion, schema_str(entry->name));
    return suggestion;
}

static bool has_place_for(const struct schema_node *object, const struct ast *member)
{
    const struct schema_entry *entry = validate_find_member(object, ast_key(member));
    return entry && (schema_nodes[entry->node].types & validate_type_of(member));
}

/* The member of an object under which a key would be right. Empty unless there is exactly one. */
static struct str only_home(const struct schema_node *object, const struct ast *member)
{
    struct str home = {0};
    SCHEMA_EACH (entry, schema_entries, object->members) {
        if (!has_place_for(&schema_nodes[entry->node], member))
            continue;
        if (home.len)
            return STR("");
        home = schema_str(entry->name);
    }
    return home;
}

/* What an object calls a setting that has this other name elsewhere in the language, or nothing. */
static struct str own_name_for(const struct schema_node *object, struct str key)
{
    static const char *const synonyms[] = {
        "accountId|account",     "guildId|guild|server",
        "teamId|team|workspace", "prompt|instructions|system_prompt",
        "token|botToken",        "host|bind",
    };
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        struct str names = str_from(synonyms[i]);
        for (struct str rest = paths_lists(names, key) ? names : STR(""), name; rest.len;) {
            str_cut(rest, '|', &name, &rest);
            const struct schema_entry *entry = validate_find_member(object, name);
            if (entry)
                return schema_str(entry->name);
        }
    }
    return STR("");
}

void mismatch_unknown_key(struct config *config, const struct ast *member,
                          const struct schema_node *object)
{
    struct diags *diags = &config->diags;
    struct diag *diag =
        diag_at_key(diags, SEVERITY_ERROR, RULE_ID(unknown_key), member, "unknown key %s in %s",
                    diag_quote_str(diags, ast_key(member)), subject(diags, member->parent));
    if (!diags_want_hints(diags))
        return;
    struct suggestion suggestion = mismatch_suggest_key(member, object);
    struct str home = only_home(object, member);
    struct str synonym = own_name_for(object, ast_key(member));
    bool is_typo = suggestion.best.len && suggestion.distance <= 1;
    if (!is_typo && synonym.len)
        diag_suggest(diags, diag, synonym);
    else if (!is_typo && has_place_for(&schema_nodes[schema_root], member))
        diag_hint(diags, diag, "did you mean to put it at the top level?");
    else if (!is_typo && home.len)
        diag_hint(diags, diag, "did you mean to put it inside '%s'?", home.ptr);
    else
        diag_suggest(diags, diag, suggestion.best);
}

void mismatch_key_form(struct config *config, const struct ast *member,
                       const struct schema_node *names)
{
    struct diags *diags = &config->diags;
    struct choices choices = {.config = config, .suggestion.typed = ast_key(member)};
    add_choices(&choices, names);
    bool is_described = choices.lists_values || !strs_contain(&choices.words, STR("a string"));
    struct diag *diag = diag_at_key(diags, SEVERITY_ERROR, RULE_ID(invalid_value), member,
                                    "a key of %s must be %s", subject(diags, member->parent),
                                    is_described ? list_choices(&choices) : "of another length");
    diag_suggest(diags, diag, choices.suggestion.best);
}

void mismatch_missing_key(struct config *config, const struct ast *object, struct str key)
{
    struct diags *diags = &config->diags;
    diag_at_key(diags, SEVERITY_ERROR, RULE_ID(missing_key), object, "%s needs the key '%.*s'",
                subject(diags, object), STR_ARG(key));
}

void mismatch_extension(struct config *config, const struct ast *node, bool is_key)
{
    struct diags *diags = &config->diags;
    if (!is_key)
        diag_at(diags, SEVERITY_ERROR, RULE_ID(engine_only), node,
                "this form of %s is for ocl-engine; OpenClaw rejects it", subject(diags, node));
    else if (str_is(ast_key(node->parent), "agents") && !node->parent->parent->parent)
        diag_at_key(diags, SEVERITY_ERROR, RULE_ID(engine_only), node,
                    "an agent directly under 'agents' is for ocl-engine; "
                    "OpenClaw needs it in 'agents.entries'");
    else
        diag_at_key(diags, SEVERITY_ERROR, RULE_ID(engine_only), node,
                    "%s is for ocl-engine; OpenClaw rejects it", subject(diags, node));
}
