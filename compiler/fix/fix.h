/* Plays a config's migrations back on the text of its files. Nothing is written here. */
#ifndef OCL_FIX_FIX_H
#define OCL_FIX_FIX_H

#include "compiler/load/load.h"

struct fixed_file {
    const struct source *before;
    struct buf after;
};

/* Starts as the zero value. */
struct fix {
    struct arena arena;
    VEC(struct fixed_file *) files; /* those that change */
    struct map texts;               /* the same, for config_options */
    struct config result; /* the config as it would load afterwards, if any file changes */
};

/* Takes a config that has a root and was loaded with these options for CONFIG_FOR_FIX. Fails unless
 * the new text is seen to load as just what the migrations made of the old. */
MUST_USE bool fix_plan(struct fix *fix, struct config *config, const struct config_options *options,
                       struct error *error);

enum patch_fit {
    PATCH_APPLIES,
    PATCH_LACKS_CONTEXT, /* there was a secret next to a change */
    PATCH_MASKED, /* there was a secret on a changed line, so the patch is only for reading */
};

/* Appends a unified diff, which shows no secret. */
enum patch_fit fix_patch(struct fix *fix, struct config *config, struct buf *out);

void fix_release(struct fix *fix);

#endif
