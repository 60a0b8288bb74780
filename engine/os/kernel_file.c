#include "engine/os/kernel_file.h"

#include "stdlib/base/file.h"

#include <fcntl.h>
#include <stdlib.h>

struct str kernel_file_read(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct str path = arena_vprintf(arena, format, args);
    va_end(args);
    AUTO(buf_release) struct buf content = {0};
    struct error unreadable;
    return file_read(path.ptr, MIB, &content, &unreadable) ? arena_copy(arena, buf_str(&content))
                                                           : STR("");
}

bool kernel_file_write(const char *folder, const char *name, const char *format, ...)
{
    AUTO(arena_release) struct arena arena = {0};
    va_list args;
    va_start(args, format);
    struct str content = arena_vprintf(&arena, format, args);
    va_end(args);
    AUTO(fd_close)
    int fd = open(arena_printf(&arena, "%s/%s", folder, name).ptr, O_WRONLY | O_CLOEXEC);
    struct error refused;
    return fd >= 0 && fd_write_all(fd, content, &refused);
}

uint64_t kernel_field(struct str text, const char *label)
{
    for (struct str line; text.len;) {
        str_cut(text, '\n', &line, &text);
        if (str_consume(&line, str_from(label)))
            return strtoull(line.ptr, NULL, 10);
    }
    return 0;
}
