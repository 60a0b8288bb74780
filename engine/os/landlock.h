/* A Landlock ruleset: after landlock_enforce(), the process can open only what was allowed. */
#ifndef OCL_OS_LANDLOCK_H
#define OCL_OS_LANDLOCK_H

#include "stdlib/base/error.h"

#include <stdint.h>

struct landlock {
    int fd;
    uint64_t handled; /* the rights that this kernel can withhold */
};

enum landlock_access { LANDLOCK_READ_ONLY, LANDLOCK_WRITABLE };

/* Fails, and says what to do, if the kernel has no Landlock. */
MUST_USE bool landlock_begin(struct landlock *rules, struct error *error);

/* An open file, or a folder with all that is in it. Nothing is ever executable. Sets errno. */
MUST_USE bool landlock_allow(struct landlock *rules, int fd, enum landlock_access access);
/* Read-only. Accepts NULL. */
void landlock_allow_if_present(struct landlock *rules, const char *path);

MUST_USE bool landlock_enforce(struct landlock *rules, struct error *error);
void landlock_release(struct landlock *rules);

/* Cuts this process and its children off from abstract Unix sockets that others made, which a
 * shared network namespace would leave in reach. Does nothing before Linux 6.12. */
void landlock_close_abstract_sockets(void);

#endif
