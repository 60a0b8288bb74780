/* A growing run of bytes on the heap, always followed by a NUL. The zero value is empty. */
#ifndef OCL_BASE_BUF_H
#define OCL_BASE_BUF_H

#include "stdlib/base/macros.h"
#include "stdlib/base/str.h"

#include <stdarg.h>

struct buf {
    char *data;
    size_t len;
    size_t capacity;
};

/* Borrowed: valid until the buffer next changes. */
static inline struct str buf_str(const struct buf *buf)
{
    return (struct str){buf->data ? buf->data : "", buf->len};
}

/* Returns room for count more bytes; buf_advance() then says how many were written. */
char *buf_reserve(struct buf *buf, size_t count);
void buf_advance(struct buf *buf, size_t count);

void buf_add(struct buf *buf, struct str text);
void buf_add_char(struct buf *buf, char c);
void buf_add_hex(struct buf *buf, struct str bytes);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2);
void buf_vprintf(struct buf *buf, const char *format, va_list args) VPRINTF_LIKE(2);

/* Keeps the first len bytes, or drops the first count. Neither frees memory. */
void buf_truncate(struct buf *buf, size_t len);
void buf_drop(struct buf *buf, size_t count);

void buf_release(struct buf *buf);

#endif
