#include "stdlib/artifact/zone.h"

#include "stdlib/base/alloc.h"
#include "stdlib/base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* More than any offset, and less than half the time between two changes of one. */
enum { OFFSET_BOUND = 24 * 60 * 60 };

const char *zone_folder(void)
{
    return str_or(str_from(getenv("TZDIR")), STR("/usr/share/zoneinfo")).ptr;
}

/* The zones under right/ count leap seconds, which the system's clock does not. */
static bool is_plain_name(struct str name)
{
    return strlen(name.ptr) == name.len && name.ptr[0] != '/' && !strchr(name.ptr, '.') &&
           !str_starts_with(name, STR("right/"));
}

bool zone_exists(struct str name)
{
    if (!name.len || str_is(name, "UTC"))
        return true;
    if (!is_plain_name(name))
        return false;
    AUTO(buf_release) struct buf path = {0};
    buf_printf(&path, "%s/%s", zone_folder(), name.ptr);
    AUTO(fd_close) int fd = open(path.data, O_RDONLY | O_CLOEXEC);
    char magic[4];
    return fd >= 0 && read(fd, magic, sizeof magic) == sizeof magic &&
           memcmp(magic, "TZif", sizeof magic) == 0;
}

/* From version 2 on, a zone's file has it as its last line. */
struct str zone_rule(struct arena *arena, struct str name)
{
    struct str path = str_or(name, STR("/etc/localtime"));
    if (path.ptr[0] != '/')
        path = arena_printf(arena, "%s/%s", zone_folder(), name.ptr);
    AUTO(buf_release) struct buf file = {0};
    struct error ignored;
    if (!file_read(path.ptr, MIB, &file, &ignored) ||
        !str_starts_with(buf_str(&file), STR("TZif")) || !str_ends_with(buf_str(&file), STR("\n")))
        return STR("");
    buf_truncate(&file, file.len - 1);
    const char *line_end = memrchr(file.data, '\n', file.len);
    return arena_copy(arena, str_from(line_end ? line_end + 1 : NULL));
}

static void set_variable(const char *value)
{
    if ((value ? setenv("TZ", value, 1) : unsetenv("TZ")) != 0)
        out_of_memory();
}

/* localtime_r() keeps to what tzset() last read, so the variable can be put back at once. */
void zone_select(struct str name)
{
    if (!name.len) {
        tzset();
        return;
    }
    const char *host = getenv("TZ");
    AUTO(str_free) struct str saved = str_clone(str_from(host));
    set_variable(name.ptr);
    tzset();
    set_variable(host ? saved.ptr : NULL);
}

int64_t zone_offset(int64_t instant)
{
    time_t when = instant;
    struct tm local = {0};
    localtime_r(&when, &local);
    return local.tm_gmtoff;
}

bool zone_first_instant(int64_t local, int64_t *instant)
{
    const int64_t nearby[] = {local - OFFSET_BOUND, local + OFFSET_BOUND};
    for (size_t i = 0; i < COUNT_OF(nearby); i++) {
        int64_t offset = zone_offset(nearby[i]);
        *instant = local - offset;
        if (zone_offset(*instant) == offset)
            return true;
    }
    return false;
}
