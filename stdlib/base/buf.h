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

/* For buf_reserve(), when there is too little room. */
void buf_grow(struct buf *buf, size_t count);

/* Returns room for count more bytes; buf_advance() then says how many were written. */
static inline char *buf_reserve(struct buf *buf, size_t count)
{
    if (!buf->data || count >= buf->capacity - buf->len)
        buf_grow(buf, count);
    return buf->data + buf->len;
}

static inline void buf_advance(struct buf *buf, size_t count)
{
    buf->len += count;
    buf->data[buf->len] = '\0';
}

static inline void buf_add_char(struct buf *buf, char c)
{
    *buf_reserve(buf, 1) = c;
    buf_advance(buf, 1);
}

void buf_add(struct buf *buf, struct str text);
/* With its length before it, so that a run of fields can be the key of a map. */
void buf_add_field(struct buf *buf, struct str text);
void buf_add_hex(struct buf *buf, struct str bytes);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2);
void buf_vprintf(struct buf *buf, const char *format, va_list args) VPRINTF_LIKE(2);

/* Keeps the first len bytes, or drops the first count. Neither frees memory. */
void buf_truncate(struct buf *buf, size_t len);
void buf_drop(struct buf *buf, size_t count);

void buf_release(struct buf *buf);

#endif
