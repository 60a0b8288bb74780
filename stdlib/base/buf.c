#include "stdlib/base/buf.h"

#include "stdlib/base/alloc.h"

#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_CAPACITY = 120 };

void buf_grow(struct buf *buf, size_t count)
{
    if (count > PTRDIFF_MAX / 4)
        out_of_memory();
    size_t grown = size_max(buf->capacity + buf->capacity / 2, SMALLEST_CAPACITY);
    buf->capacity = size_max(grown, buf->len + count + 1);
    buf->data = xreallocarray(buf->data, buf->capacity, 1);
    buf->data[buf->len] = '\0';
}

void buf_add(struct buf *buf, struct str text)
{
    memcpy(buf_reserve(buf, text.len), str_ptr(text), text.len);
    buf_advance(buf, text.len);
}

void buf_add_field(struct buf *buf, struct str text)
{
    size_t len = text.len;
    for (; len >= UINT8_MAX; len -= UINT8_MAX)
        buf_add_char(buf, (char)UINT8_MAX);
    buf_add_char(buf, (char)len);
    buf_add(buf, text);
}

void buf_add_hex(struct buf *buf, struct str bytes)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.len; i++) {
        buf_add_char(buf, digits[(unsigned char)bytes.ptr[i] >> 4]);
        buf_add_char(buf, digits[(unsigned char)bytes.ptr[i] & 0xf]);
    }
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
    char *end = buf_reserve(buf, 0);
    size_t room = buf->capacity - buf->len;
    va_list again;
    va_copy(again, args);
    int len = vsnprintf(end, room, format, again);
    va_end(again);
    if (len < 0)
        out_of_memory();
    if ((size_t)len >= room)
        vsnprintf(buf_reserve(buf, (size_t)len), (size_t)len + 1, format, args);
    buf_advance(buf, (size_t)len);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_truncate(struct buf *buf, size_t len)
{
    if (len < buf->len) {
        buf->len = len;
        buf->data[len] = '\0';
    }
}

void buf_drop(struct buf *buf, size_t count)
{
    struct str rest = str_skip(buf_str(buf), count);
    if (rest.len < buf->len) {
        memmove(buf->data, rest.ptr, rest.len);
        buf_truncate(buf, rest.len);
    }
}

void buf_release(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
