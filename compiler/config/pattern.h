/* Matches ECMAScript patterns, each compiled when it is first needed. */
#ifndef OCL_CONFIG_PATTERN_H
#define OCL_CONFIG_PATTERN_H

#include "stdlib/base/map.h"

/* The zero value is ready for use. */
struct patterns {
    struct map compiled;
};

/* The pattern is one of our own, so it compiles, and it must outlive patterns. */
bool pattern_matches(struct patterns *patterns, const char *pattern, struct str text);
void patterns_release(struct patterns *patterns);

/* Why JavaScript would refuse someone else's pattern. NULL if it is sound, or if that is in doubt.
 */
const char *pattern_fault(struct str pattern);

/* What JavaScript's URL class accepts, near enough: a scheme, and for the web's schemes a host. */
#define PATTERN_URL                                                                                \
    "(?i)^\\s*(?:(?:https?|wss?|ftp):[/\\\\]*+(?:[^/?#\\\\]*@)?"                                   \
    "(?:\\[[0-9a-f:.]+\\]|[^\\s/?#\\\\:@<>^|\\[\\]]+)(?::\\d{0,5})?(?:[/?#\\\\]|\\s*$)"            \
    "|(?!(?:https?|wss?|ftp):)[a-z][a-z0-9+.-]*:)"

#endif
