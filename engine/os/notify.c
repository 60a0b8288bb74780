#include "engine/os/notify.h"

#include "engine/os/log.h"
#include "stdlib/base/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

enum { EXIT_MARGIN_MS = 10000 }; /* for stopping the workers, after the drain */

static bool send_to(struct str name, struct str message, struct error *error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (name.len > sizeof address.sun_path)
        return error_set(error, "NOTIFY_SOCKET is too long");
    memcpy(address.sun_path, name.ptr, name.len);
    if (address.sun_path[0] == '@') /* the abstract namespace */
        address.sun_path[0] = '\0';
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + name.len);

    AUTO(fd_close) int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return (fd >= 0 &&
            sendto(fd, message.ptr, message.len, 0, (struct sockaddr *)&address, size) >= 0) ||
           error_errno(error, "cannot write to %s", name.ptr);
}

static void notify(const struct buf *message)
{
    struct str name = str_from(getenv("NOTIFY_SOCKET"));
    struct error error;
    if (name.len && !send_to(name, buf_str(message), &error))
        log_warning("cannot notify the service manager", LOG_TEXT("cause", error.message));
}

void notify_ready(const char *status)
{
    AUTO(buf_release) struct buf message = {0};
    buf_printf(&message, "READY=1\nSTATUS=%s", status);
    notify(&message);
}

/* systemd ignores a time from before it asked for the reload, so milliseconds would not do. */
void notify_reloading(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    AUTO(buf_release) struct buf message = {0};
    buf_printf(&message, "RELOADING=1\nMONOTONIC_USEC=%" PRId64,
               (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000);
    notify(&message);
}

void notify_stopping(int64_t drain_ms)
{
    AUTO(buf_release) struct buf message = {0};
    buf_printf(&message,
               "STOPPING=1\nSTATUS=Finishing the turns under way\nEXTEND_TIMEOUT_USEC=%" PRId64,
               (drain_ms + EXIT_MARGIN_MS) * 1000);
    notify(&message);
}
