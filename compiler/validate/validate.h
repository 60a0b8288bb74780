/* The check of a tree against the schema. */
#ifndef OCL_VALIDATE_VALIDATE_H
#define OCL_VALIDATE_VALIDATE_H

#include "compiler/config/config.h"
#include "stdlib/prelude/schema/schema.h"

/* Reports what does not fit, unless the config's structure is lost, and marks each node AST_KNOWN,
 * AST_SECRET and AST_INVALID as it deserves. For the engine, a bare integer id becomes a string. */
void validate(struct config *config, struct ast *root);

/* One of enum schema_type; 0 for Infinity and NaN, which fit no schema that names a type. */
unsigned validate_type_of(const struct ast *node);

/* NULL if the object's schema does not name the key. */
const struct schema_entry *validate_find_member(const struct schema_node *object, struct str key);

#endif
