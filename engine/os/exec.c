#include "engine/os/exec.h"

#include <fcntl.h>
#include <unistd.h>

char **argv_make(struct arena *arena, const struct strs *texts)
{
    char **vector = ARENA_ARRAY(arena, char *, texts->count + 1);
    for (size_t i = 0; i < texts->count; i++)
        vector[i] = (char *)texts->items[i].ptr;
    return vector;
}

bool pipe_open(int *ours, int *theirs, unsigned flags, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(error, "cannot make a pipe");
    bool we_write = flags & PIPE_WE_WRITE;
    *ours = ends[we_write];
    *theirs = ends[!we_write];
    if (flags & PIPE_NONBLOCKING)
        fcntl(*ours, F_SETFL, O_NONBLOCK);
    return true;
}
