/* The words for a value that does not fit the schema. Each function reports one error. */
#ifndef OCL_VALIDATE_MISMATCH_H
#define OCL_VALIDATE_MISMATCH_H

#include "compiler/config/config.h"
#include "compiler/diagnostics/suggest.h"
#include "stdlib/prelude/schema/schema.h"

/* Of the wrong type, or none of the values or forms that the schema lists. */
void mismatch_value(struct config *config, const struct ast *node,
                    const struct schema_node *schema);
void mismatch_constraint(struct config *config, const struct ast *node,
                         const struct schema_constraint *constraint);
/* A member that tells the branches of a union apart, and fits none. It may be absent. */
void mismatch_tag(struct config *config, const struct ast *object, struct str key,
                  const struct schema_node *schema);

void mismatch_unknown_key(struct config *config, const struct ast *member,
                          const struct schema_node *object);
void mismatch_key_form(struct config *config, const struct ast *member,
                       const struct schema_node *names);
void mismatch_missing_key(struct config *config, const struct ast *object, struct str key);
void mismatch_extension(struct config *config, const struct ast *node, bool is_key);

/* The key of the schema that a member's is a slip for. */
struct suggestion mismatch_suggest_key(const struct ast *member, const struct schema_node *object);

#endif
