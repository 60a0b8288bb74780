/* Whether two artifacts' access policies say the same, wherever each keeps its lists. */
#ifndef OCL_DIFF_POLICIES_H
#define OCL_DIFF_POLICIES_H

#include "compiler/diff/diff.h"
#include "stdlib/artifact/access.h"

/* Set the first two members, and release verdicts at the end. */
struct policy_matcher {
    const struct diff *diff;
    struct arena *arena;
    struct map verdicts; /* by pair of lists, so that one that many inherit is compared once */
};

/* If true, both admit the same senders on the same terms. Either may be NULL. */
bool policies_match(struct policy_matcher *matcher, const struct access_account *before,
                    const struct access_account *after);

#endif
