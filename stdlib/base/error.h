/* Why something failed. Each layer adds what it was trying to do and keeps the cause; only the top
 * of a program prints. A message never holds a secret. */
#ifndef OCL_BASE_ERROR_H
#define OCL_BASE_ERROR_H

#include "stdlib/base/macros.h"

#include <stdbool.h>

struct error {
    int system; /* the errno behind it, or 0 */
    char message[508];
};

void error_format(struct error *error, int system, const char *format, ...) PRINTF_LIKE(3);
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);
void error_from_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2);

static inline bool error_result(void)
{
    return false;
}

/* Each yields false, for `return error_set(...)`. They are macros so that analysers see that. */
#define error_set(error, ...) (error_format(error, 0, __VA_ARGS__), error_result())
/* "<message>: <what errno says>" */
#define error_errno(error, ...) (error_from_errno(error, __VA_ARGS__), error_result())
/* "<message>: <the cause that error already holds>" */
#define error_wrap(error, ...) (error_prefix(error, __VA_ARGS__), error_result())

#endif
