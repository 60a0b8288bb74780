/* Linked into every program by --enable-coverage, and into none otherwise.
 *
 * gcov writes its counters when a process exits, which a confined or a killed one cannot do. So
 * each program maps a file over its counters before main(). All of its processes then count there,
 * with no further system call, and stay as confined as ever. With OCL_WRITE_COVERAGE set, a program
 * turns its file into gcov's own and does nothing else. */
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef COVERAGE_COUNTERS
#define COVERAGE_COUNTERS "counters" /* the build names the folder in full */
#endif

/* From counters.ld. */
extern char coverage_counters_begin[], coverage_counters_end[];

void coverage_write(void) __asm__("__gcov_dump");
void coverage_at_exit(void) __asm__("__wrap___gcov_exit");

/* In place of gcov's, which would add everybody's counts again at each exit. */
void coverage_at_exit(void)
{
}

/* A program that cannot reach the folder, such as one run by another user, goes uncounted. */
static void share_counters(void)
{
    off_t size = coverage_counters_end - coverage_counters_begin;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", COVERAGE_COUNTERS, program_invocation_short_name);
    AUTO(fd_close) int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0 || (lseek(fd, 0, SEEK_END) < size && ftruncate(fd, size) != 0))
        return;
    if (mmap(coverage_counters_begin, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
             fd, 0) == MAP_FAILED)
        abort();
}

__attribute__((constructor)) static void start_counting(void)
{
    share_counters();
    if (getenv("OCL_WRITE_COVERAGE")) {
        coverage_write();
        _exit(EXIT_SUCCESS);
    }
}
