/* Diagnostics: records that every stage adds to, and that report.h prints at the end.
 *
 * A message must not hold a secret or the value of a variable, so quote values with diag_quote().
 * Formats escape whatever else needs it. */
#ifndef OCL_DIAGNOSTICS_DIAG_H
#define OCL_DIAGNOSTICS_DIAG_H

#include "grammar/ast.h"

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_COUNT };

/* A second place that explains the first. */
struct diag_place {
    struct diag_place *next;
    struct span span;
    struct str message;
};

struct diag {
    const char *rule;
    enum severity severity;
    bool suppressed; /* set by diag_suppress() */
    struct str message;
    struct str hint;        /* "did you mean 'x'?", or what to do */
    const struct ast *node; /* gives the path; may be NULL */
    struct span span;
    struct diag_place *places;
};

struct diags {
    struct arena arena;
    struct sources *sources;
    VEC(struct diag *) records; /* in the order of arrival */
    uint32_t counts[SEVERITY_COUNT];
    VEC(const struct ast *) quotable; /* trees whose known, public values excerpts may show */
};

const char *severity_name(enum severity severity);

/* Adds a record that marks a node's value, a node's key, or any span. The rule is borrowed. A NULL
 * node stands for the whole file. The result lives as long as diags. */
struct diag *diag_at(struct diags *diags, enum severity severity, const char *rule,
                     const struct ast *node, const char *format, ...) PRINTF_LIKE(5);
struct diag *diag_at_key(struct diags *diags, enum severity severity, const char *rule,
                         const struct ast *node, const char *format, ...) PRINTF_LIKE(5);
struct diag *diag_at_span(struct diags *diags, enum severity severity, const char *rule,
                          struct span span, const char *format, ...) PRINTF_LIKE(5);
/* What those three are made of, for wrappers. */
struct diag *diag_vadd(struct diags *diags, enum severity severity, const char *rule,
                       const struct ast *node, struct span span, const char *format, va_list args)
    VPRINTF_LIKE(6);

/* Adds a second place. Does nothing for a NULL node. */
void diag_also(struct diags *diags, struct diag *diag, const struct ast *node, const char *format,
               ...) PRINTF_LIKE(4);
/* The same for any span. The message is borrowed. */
void diag_also_span(struct diags *diags, struct diag *diag, struct span span, struct str message);
void diag_hint(struct diags *diags, struct diag *diag, const char *format, ...) PRINTF_LIKE(3);

/* Hints "did you mean 'name'?". Does nothing if name is empty. */
void diag_suggest(struct diags *diags, struct diag *diag, struct str name);

/* False once there are more records than a report shows. Check it before work for a hint that grows
 * with the file, such as a search through all agents, so that many errors stay cheap. */
bool diags_want_hints(const struct diags *diags);

/* A value for a "%s", in quotes and cut short: as written, or "a secret" in place of one. */
const char *diag_quote(struct diags *diags, const struct ast *node);
/* The same for a key, or other text that is known to be public. */
const char *diag_quote_str(struct diags *diags, struct str text);

/* Lets excerpts show the keys and the public values of a tree; see privacy.h. */
void diags_allow_quoting(struct diags *diags, const struct ast *tree);

/* Takes a record out of the counts and of every report. */
void diag_suppress(struct diags *diags, struct diag *diag);

static inline bool diags_failed(const struct diags *diags)
{
    return diags->counts[SEVERITY_ERROR] > 0;
}

void diags_release(struct diags *diags);

#endif
