/* A control group for one sandbox, where the host lets the engine have one: under version 2 if the
 * engine's group is delegated to it, or else in version 1's pids hierarchy. Nothing depends on it:
 * it makes the kernel hold limits that the keeper would otherwise only measure. */
#ifndef OCL_KEEPER_CGROUP_H
#define OCL_KEEPER_CGROUP_H

#include "stdlib/artifact/sandbox.h"

#include <sys/types.h>

struct cgroup {
    struct str path; /* empty if there is none */
    bool unified;
};

/* The group that sandboxes' groups are made in, given where the hierarchies are mounted and the
 * text of /proc/self/cgroup. Under version 2 it moves the engine to a group inside that one. */
struct cgroup cgroup_claim(struct arena *arena, const char *root, struct str memberships);

struct cgroup cgroup_make(struct arena *arena, const struct sandbox_limits *limits);

/* Runs a function in a new process in the group, and returns its id or -1. The function must end in
 * execve() or return an exit status. Until then it may share the caller's memory, and the caller
 * waits. */
pid_t cgroup_spawn(const struct cgroup *group, int (*run)(void *context), void *context);

/* Whether the kernel has had to kill for memory, or to refuse a process. */
bool cgroup_out_of_memory(const struct cgroup *group);
bool cgroup_out_of_processes(const struct cgroup *group);

/* It must be empty. */
void cgroup_remove(const struct cgroup *group);

#endif
