#include "stdlib/base/error.h"

#include "stdlib/base/buf.h"
#include "stdlib/base/unicode.h"

#include <errno.h>

static VPRINTF_LIKE(3) void compose(struct error *error, const char *cause, const char *format,
                                    va_list args)
{
    AUTO(buf_release) struct buf text = {0};
    buf_vprintf(&text, format, args);
    if (*cause)
        buf_printf(&text, ": %s", cause);
    struct str kept = utf8_first_bytes(buf_str(&text), sizeof error->message - 1);
    memcpy(error->message, str_ptr(kept), kept.len);
    error->message[kept.len] = '\0';
}

void error_format(struct error *error, int system, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    compose(error, "", format, args);
    va_end(args);
    error->system = system;
}

void error_prefix(struct error *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    compose(error, error->message, format, args);
    va_end(args);
}

void error_from_errno(struct error *error, const char *format, ...)
{
    error->system = errno;
    va_list args;
    va_start(args, format);
    compose(error, strerror(error->system), format, args);
    va_end(args);
}
