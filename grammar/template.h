/* Strings with ${VAR} in them. A name matches [A-Z_][A-Z0-9_]*, $${NAME} is the literal ${NAME},
 * and anything else is plain text. */
#ifndef OCL_GRAMMAR_TEMPLATE_H
#define OCL_GRAMMAR_TEMPLATE_H

#include "stdlib/base/str.h"

struct template_part {
    bool is_variable;
    struct str text; /* the name or the literal; borrowed, so not NUL-terminated */
};

/* Removes the first part from *rest, or returns false if that is empty. Two literal parts may
 * follow one another. */
bool template_next(struct str *rest, struct template_part *part);

#endif
