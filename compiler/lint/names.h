/* What a name in a config can stand for, beyond what the config itself declares. */
#ifndef OCL_LINT_NAMES_H
#define OCL_LINT_NAMES_H

#include "compiler/diagnostics/suggest.h"
#include "compiler/lint/lint.h"

/* Whether a folded name is one of OpenClaw's channels, or WebChat. */
bool names_is_channel(struct str name);
void names_consider_channels(struct suggestion *suggestion);

/* Whether the target applies the access rules that occ knows. A plugin's channel has its own. */
bool names_has_known_policy(const struct lint *lint, const struct topology_channel *channel);

/* Offers each of a|b|c. */
void names_consider(struct suggestion *suggestion, const char *words);

/* Whether the config shows signs of a plugin that may bring channels, providers or tools of its
 * own. A name that occ does not know is then worth a word only if it looks like a slip. */
bool names_are_open(struct lint *lint);

#endif
