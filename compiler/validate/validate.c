/* One walk serves two ends. A real walk reports and marks; a trial only counts the errors, and is
 * needed when several branches of a union are left after a look at their types and tags. */
#include "compiler/validate/validate.h"

#include "compiler/migrate/migration.h"
#include "compiler/validate/mismatch.h"
#include "stdlib/base/unicode.h"
#include "stdlib/prelude/schema/key_names.h"

#include <math.h>
#include <stdlib.h>

/* Passed by value, down the tree. */
struct walk {
    struct config *config;
    unsigned inherited; /* SCHEMA_SECRET, SCHEMA_ID, and SCHEMA_EXTENSION once that is reported */
    bool is_trial;
    bool is_silent; /* marks, but reports nothing */
};

static unsigned check(struct walk walk, struct ast *node, const struct schema_node *schema);

/* Whether to report an error about a node, which then gets no other. */
static bool blame(struct walk walk, struct ast *node)
{
    if (walk.is_trial || walk.is_silent || ast_has(node, AST_INVALID))
        return false;
    ast_mark(node, AST_INVALID);
    return !walk.config->structure_lost;
}

static bool is_for_engine(struct walk walk)
{
    return walk.config->target == TARGET_ENGINE || (walk.inherited & SCHEMA_EXTENSION);
}

static unsigned try(struct walk walk, struct ast *node, const struct schema_node *schema)
{
    walk.is_trial = true;
    return check(walk, node, schema);
}

unsigned validate_type_of(const struct ast *node)
{
    static const uint8_t types[] = {[AST_NULL] = SCHEMA_NULL,
                                    [AST_BOOL] = SCHEMA_BOOLEAN,
                                    [AST_STRING] = SCHEMA_STRING,
                                    [AST_ARRAY] = SCHEMA_ARRAY,
                                    [AST_OBJECT] = SCHEMA_OBJECT};
    if (!ast_is(node, AST_NUMBER))
        return types[ast_kind(node)];
    double value = ast_has(node, AST_INTEGER) ? 0 : ast_number(node, 0);
    if (!isfinite(value))
        return 0;
    bool is_whole = value <= -0x1p53 || value >= 0x1p53 || value == (double)(int64_t)value;
    return is_whole ? SCHEMA_INTEGER : SCHEMA_FRACTION;
}

const struct schema_entry *validate_find_member(const struct schema_node *object, struct str key)
{
    const struct schema_entry *low = &schema_entries[object->members.first];
    for (const struct schema_entry *high = low + object->members.count; low < high;) {
        const struct schema_entry *middle = low + (high - low) / 2;
        int order = schema_compare_names(key, schema_str(middle->name));
        if (!order)
            return middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

static bool is_listed(const struct ast *node, const struct schema_node *schema)
{
    unsigned type = validate_type_of(node);
    SCHEMA_EACH (value, schema_entries, schema->values) {
        struct str name = schema_str(value->name);
        if (!(value->flags & type))
            continue;
        if (type == SCHEMA_STRING    ? str_eq(name, ast_str(node))
            : type == SCHEMA_BOOLEAN ? str_is(name, "true") == ast_bool(node, false)
                                     : strtod(name.ptr, NULL) == ast_number(node, 0))
            return true;
    }
    return !schema->values.count;
}

/* A string's length is in UTF-16 units, as JavaScript counts it. */
static double size_of(const struct ast *node)
{
    size_t size = ast_count(node);
    for (struct str rest = ast_str(node); rest.len;)
        size += utf8_next(&rest) > 0xffff ? 2 : 1;
    return (double)size;
}

static bool has_unique_items(const struct ast *array)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(map_release) struct map seen = {0};
    AUTO(buf_release) struct buf json = {0};
    AST_EACH (item, array) {
        buf_truncate(&json, 0);
        ast_put_json(&json, item);
        map_put(&seen, arena_copy(&arena, buf_str(&json)), item);
    }
    return seen.count == ast_count(array);
}

static bool holds(struct walk walk, struct ast *node, const struct schema_constraint *constraint)
{
    struct patterns *patterns = &walk.config->patterns;
    switch (constraint->keyword) {
    case SCHEMA_MINIMUM:
        return ast_number(node, 0) >= constraint->number;
    case SCHEMA_ABOVE:
        return ast_number(node, 0) > constraint->number;
    case SCHEMA_MAXIMUM:
        return ast_number(node, 0) <= constraint->number;
    case SCHEMA_MIN_SIZE:
        return size_of(node) >= constraint->number;
    case SCHEMA_MAX_SIZE:
        return size_of(node) <= constraint->number;
    case SCHEMA_PATTERN:
        return pattern_matches(patterns, schema_str(constraint->text).ptr, ast_str(node));
    case SCHEMA_URL:
        return pattern_matches(patterns, PATTERN_URL, ast_str(node));
    case SCHEMA_UNIQUE:
        return has_unique_items(node);
    default:
        return try(walk, node, &schema_nodes[constraint->node]) > 0;
    }
}

static unsigned check_names(struct walk walk, struct ast *object, const struct schema_node *names)
{
    unsigned errors = 0;
    AST_EACH (member, object) {
        struct ast key = {.kind = AST_STRING};
        ast_set_text(&key, ast_key(member));
        if (ast_has(member, AST_SUSPECT) || !try(walk, &key, names))
            continue;
        errors++;
        if (blame(walk, member))
            mismatch_key_form(walk.config, member, names);
    }
    return errors;
}

static unsigned check_constraints(struct walk walk, struct ast *node,
                                  const struct schema_node *schema, unsigned type)
{
    unsigned errors = 0;
    SCHEMA_EACH (constraint, schema_constraints, schema->constraints) {
        const struct schema_node *other = &schema_nodes[constraint->node];
        if (!(constraint->types & type))
            continue;
        if (constraint->keyword == SCHEMA_NAMES) {
            errors += check_names(walk, node, other);
        } else if (constraint->keyword == SCHEMA_ALSO) {
            errors += try(walk, node, other) ? check(walk, node, other) : 0;
        } else if (!holds(walk, node, constraint)) {
            errors++;
            if (blame(walk, node))
                mismatch_constraint(walk.config, node, constraint);
        }
    }
    return errors;
}

/* Any key of "agents" can name an agent, but a slip for one of its own keys must not become one. */
static bool is_stray(const struct ast *member, const struct schema_node *object)
{
    if (!ast_is(member, AST_OBJECT))
        return true;
    struct suggestion suggestion = mismatch_suggest_key(member, object);
    struct str key = ast_key(member);
    /* One edit away from "list" lie fair names, such as "lisa". */
    unsigned allowed = str_is(suggestion.best, "list") ? 0 : 1;
    return (suggestion.best.len && suggestion.distance <= allowed) || str_is(key, "lists") ||
           str_is(key, "entry");
}

/* The key that was meant says whether an excerpt may show the value. */
static void mark_as_meant(struct walk walk, struct ast *member, const struct schema_node *object)
{
    struct str meant = mismatch_suggest_key(member, object).best;
    walk.is_silent = true;
    if (meant.len && !key_name_is_secret(ast_key(member)))
        check(walk, member, &schema_nodes[validate_find_member(object, meant)->node]);
}

static unsigned check_member(struct walk walk, struct ast *member, const struct schema_node *object,
                             const struct schema_entry *entry)
{
    const struct schema_node *schema = &schema_nodes[entry ? entry->node : object->others];
    bool is_extension = schema->flags & SCHEMA_EXTENSION;
    if (!entry && ast_has(member, AST_SUSPECT))
        return 0;
    if (!entry && (!schema->types || (is_extension && is_stray(member, object)))) {
        if (blame(walk, member)) {
            mismatch_unknown_key(walk.config, member, object);
            if (diags_want_hints(&walk.config->diags))
                mark_as_meant(walk, member, object);
        }
        return 1;
    }
    bool is_free = schema->types == SCHEMA_ANY_TYPE || (!entry && walk.config->structure_lost);
    if (is_free && key_name_is_secret(ast_key(member)))
        walk.inherited |= SCHEMA_SECRET;
    if (!is_extension || is_for_engine(walk))
        return check(walk, member, schema);
    if (blame(walk, member))
        mismatch_extension(walk.config, member, true);
    walk.inherited |= SCHEMA_EXTENSION;
    return 1 + check(walk, member, schema);
}

/* A key that is there but misspelt has its error already. */
static bool is_misspelt(const struct ast *object, const struct schema_node *schema, struct str key)
{
    AST_EACH (member, object) {
        struct suggestion suggestion = {.typed = ast_key(member)};
        if (ast_has(member, AST_INVALID) && !validate_find_member(schema, ast_key(member)))
            suggest_consider(&suggestion, key);
        if (suggestion.best.len)
            return true;
    }
    return false;
}

static unsigned check_members(struct walk walk, struct ast *object,
                              const struct schema_node *schema)
{
    unsigned errors = 0;
    unsigned required = 0;
    walk.inherited &= ~(unsigned)SCHEMA_ID;
    AST_EACH (member, object) {
        const struct schema_entry *entry = validate_find_member(schema, ast_key(member));
        required += entry && (entry->flags & SCHEMA_REQUIRED);
        errors += check_member(walk, member, schema, entry);
    }
    if (required == schema->required_count)
        return errors;
    if (blame(walk, object)) {
        SCHEMA_EACH (entry, schema_entries, schema->members) {
            struct str key = schema_str(entry->name);
            if ((entry->flags & SCHEMA_REQUIRED) && !ast_find(object, key) &&
                !is_misspelt(object, schema, key))
                mismatch_missing_key(walk.config, object, key);
        }
    }
    return errors + schema->required_count - required;
}

/* The key of a member with a fixed value, such as source: "env", that rules the branch out. */
static struct str wrong_tag(const struct ast *object, const struct schema_node *branch)
{
    SCHEMA_EACH (entry, schema_entries, branch->members) {
        const struct schema_node *schema = &schema_nodes[entry->node];
        if (schema->values.count != 1)
            continue;
        const struct ast *tag = ast_find(object, schema_str(entry->name));
        if (tag ? !is_listed(tag, schema) : (entry->flags & SCHEMA_REQUIRED) != 0)
            return schema_str(entry->name);
    }
    return STR("");
}

static bool takes_type(struct walk walk, const struct ast *node, const struct schema_node *schema)
{
    bool is_bare_id = (walk.inherited & SCHEMA_ID) && ast_has(node, AST_INTEGER);
    return schema->types == SCHEMA_ANY_TYPE || (schema->types & validate_type_of(node)) ||
           (is_bare_id && (schema->types & SCHEMA_STRING));
}

struct candidates {
    const struct schema_node *best;
    unsigned count;
    unsigned errors; /* of the best, if there are several */
    struct str tag;  /* that ruled a branch out */
};

static struct candidates weigh_branches(struct walk walk, struct ast *node,
                                        const struct schema_node *schema)
{
    struct candidates found = {0};
    SCHEMA_EACH (entry, schema_entries, schema->branches) {
        const struct schema_node *branch = &schema_nodes[entry->node];
        if (!takes_type(walk, node, branch))
            continue;
        struct str tag = ast_is(node, AST_OBJECT) ? wrong_tag(node, branch) : STR("");
        found.tag = str_or(found.tag, tag);
        if (tag.len)
            continue;
        if (!found.count++) {
            found.best = branch;
            continue;
        }
        if (found.count == 2)
            found.errors = try(walk, node, found.best);
        unsigned errors = found.errors ? try(walk, node, branch) : 0;
        if (errors < found.errors) {
            found.best = branch;
            found.errors = errors;
        }
    }
    return found;
}

static unsigned check_union(struct walk walk, struct ast *node, const struct schema_node *schema)
{
    struct candidates found = weigh_branches(walk, node, schema);
    if (!found.best && found.tag.len) {
        struct ast *tag = ast_find(node, found.tag);
        if (tag && !walk.is_trial)
            ast_mark(tag, AST_KNOWN);
        if (blame(walk, node))
            mismatch_tag(walk.config, node, found.tag, schema);
        return 1;
    }
    bool fits_none = found.errors || (found.best && !is_listed(node, found.best));
    if (!found.best || (fits_none && ast_kind(node) < AST_ARRAY && !ast_has(node, AST_UNSET))) {
        if (blame(walk, node))
            mismatch_value(walk.config, node, schema);
        return 1;
    }
    if (!(found.best->flags & SCHEMA_EXTENSION) || is_for_engine(walk))
        return check(walk, node, found.best);
    if (blame(walk, node))
        mismatch_extension(walk.config, node, false);
    walk.inherited |= SCHEMA_EXTENSION;
    return 1 + check(walk, node, found.best);
}

static unsigned check_bare_id(struct walk walk, struct ast *node)
{
    bool is_error = !is_for_engine(walk);
    if (walk.is_trial || walk.is_silent)
        return is_error;
    node->kind = AST_STRING;
    if (is_error && !walk.config->structure_lost) {
        migration_report(walk.config, RULE_ID(unquoted_id), node, ast_span(node),
                         "OpenClaw needs this id in quotes");
        migration_rewrite(walk.config, node, AST_STRING, ast_str(node));
    }
    return is_error;
}

static void mark(struct walk walk, struct ast *node, const struct schema_node *schema)
{
    /* Text in place of an object, as in auth: "...", may be the secret that belongs inside it. */
    bool wants_container = !(schema->types & ~(unsigned)(SCHEMA_OBJECT | SCHEMA_ARRAY));
    if (!wants_container || ast_kind(node) >= AST_ARRAY)
        ast_mark(node, AST_KNOWN);
    if (walk.inherited & SCHEMA_SECRET)
        ast_mark(node, AST_SECRET);
    if ((schema->flags & SCHEMA_REFERENCE) && !walk.is_silent)
        *VEC_PUSH(&walk.config->arena, &walk.config->secret_refs) = node;
}

static unsigned check(struct walk walk, struct ast *node, const struct schema_node *schema)
{
    walk.inherited |= schema->flags & (SCHEMA_SECRET | SCHEMA_ID);
    if (!walk.is_trial)
        mark(walk, node, schema);
    if (schema->flags & SCHEMA_REFERENCE)
        walk.inherited &= ~(unsigned)SCHEMA_SECRET;
    unsigned type = validate_type_of(node);
    /* What an unset variable will give is unknown, though OpenClaw judges the text as it stands. */
    bool is_unknown = ast_has(node, AST_UNSET) && is_for_engine(walk);
    if (ast_is(node, AST_ABSENT) || (is_unknown && (schema->types & SCHEMA_STRING)))
        return 0;
    if (!takes_type(walk, node, schema) || !is_listed(node, schema)) {
        if (blame(walk, node))
            mismatch_value(walk.config, node, schema);
        return 1;
    }
    if (type == SCHEMA_INTEGER && !(schema->types & type))
        return check_bare_id(walk, node);
    unsigned errors = schema->branches.count ? check_union(walk, node, schema) : 0;
    bool only_branches =
        schema->branches.count && !schema->members.count && schema->others == SCHEMA_ANYTHING;
    if (type == SCHEMA_OBJECT && !only_branches)
        errors += check_members(walk, node, schema);
    AST_EACH (item, type == SCHEMA_ARRAY && !only_branches ? node : NULL)
        errors += check(walk, item, &schema_nodes[schema->items]);
    return errors + check_constraints(walk, node, schema, type);
}

void validate(struct config *config, struct ast *root)
{
    check((struct walk){.config = config}, root, &schema_nodes[schema_root]);
}
