/* What the functions of checks.def have to work with. */
#ifndef OCL_VALIDATE_SEMANTIC_CHECK_H
#define OCL_VALIDATE_SEMANTIC_CHECK_H

#include "compiler/config/config.h"
#include "compiler/config/paths.h"

struct check {
    struct config *config;
    const char *rule;
    enum severity severity;
    struct arena scratch; /* lasts for one row */
    struct map memo;      /* likewise, for what a check works out once */
};

#define CHECK(engine, rule, paths, name) void check_##name(struct check *check, struct ast *node);
#define FORM(...)
#define KEYS(...)
#include "compiler/validate/semantic/checks.def"
#undef CHECK
#undef FORM
#undef KEYS

/* Reports the row's rule: at the key of an object or an array, and at any other value itself. */
struct diag *check_fail(struct check *check, struct ast *node, const char *format, ...)
    PRINTF_LIKE(3);
struct diag *check_fail_key(struct check *check, struct ast *node, const char *format, ...)
    PRINTF_LIKE(3);

const char *check_quote(struct check *check, const struct ast *node);
bool check_matches(struct check *check, const char *pattern, struct str text);

/* The string at a path without spaces around it; and a string also in lower case. */
struct str check_text(const struct ast *node, const char *path);
struct str check_folded(struct check *check, const struct ast *node);

#endif
