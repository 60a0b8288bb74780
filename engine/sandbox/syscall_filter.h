/* The system calls that a worker may make. It cannot run a program, fork, signal or trace another
 * process, listen, or reach a Unix socket. */
#ifndef OCL_SANDBOX_SYSCALL_FILTER_H
#define OCL_SANDBOX_SYSCALL_FILTER_H

#include "stdlib/base/error.h"

MUST_USE bool syscall_filter_install(struct error *error);

/* Leaves far less: memory, and reading and writing the descriptors that it has. */
MUST_USE bool syscall_filter_install_for_computing(struct error *error);

#endif
