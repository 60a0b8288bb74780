/* The system calls that nothing in a bubblewrap sandbox may make: those that reach past namespaces,
 * and those that open much of the kernel to attack for little use. */
#ifndef OCL_KEEPER_DENIED_CALLS_H
#define OCL_KEEPER_DENIED_CALLS_H

#include "stdlib/base/error.h"

/* A file that holds the seccomp program, or -1. */
int denied_calls_compile(bool allow_user_namespaces, struct error *error);

/* Compiles the usual filter ahead, for this process and those that it forks. */
void denied_calls_prepare(void);

#endif
