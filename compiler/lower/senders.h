/* The ids of senders, roles and rooms as people write them, and lists of them. */
#ifndef OCL_LOWER_SENDERS_H
#define OCL_LOWER_SENDERS_H

#include "compiler/lower/lower.h"

/* An id as the channel sends it, from any of the ways in which a config may write it. */
struct str bare_id(struct lowering *lowering, struct str channel, struct str id);

/* Removes a prefix, in any letter case, and the blanks after it. */
void senders_cut_prefix(struct str *text, struct str prefix);

/* "channel:id", as lists that span channels hold it. */
struct str senders_key(struct lowering *lowering, struct str channel, struct str id);

/* Adds an item of a list to a scope: an id or, if expand_groups, an access group's members. */
void senders_add(struct lowering *lowering, struct str channel, uint32_t scope, struct ast *item,
                 bool expand_groups);

/* The scope of a list, which is lowered once however many inherit it. SCOPE_NONE if it is empty. */
uint32_t senders_lower(struct lowering *lowering, struct str channel, struct ast *list);
/* But an empty list that is written still overrides an outer one, and admits nobody. */
uint32_t senders_lower_override(struct lowering *lowering, struct str channel, struct ast *list);

#endif
