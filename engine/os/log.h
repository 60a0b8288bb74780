/* One line per event on standard error: a fixed message, then named values. Values are escaped, so
 * text from a user cannot forge a line.
 *
 *     log_info("worker started", LOG_STR("agent", id), LOG_INT("pid", pid));
 */
#ifndef OCL_OS_LOG_H
#define OCL_OS_LOG_H

#include "stdlib/base/str.h"

enum log_level { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };
enum log_format { LOG_FORMAT_TEXT, LOG_FORMAT_JSON };

struct log_field {
    const char *name; /* NULL ends a list */
    struct str text;  /* an empty one is left out */
    bool is_number;
    int64_t number;
};

#define LOG_STR(key, value) ((struct log_field){.name = (key), .text = (value)})
#define LOG_TEXT(key, value) LOG_STR(key, str_from(value))
#define LOG_INT(key, value)                                                                        \
    ((struct log_field){.name = (key), .is_number = true, .number = (int64_t)(value)})

/* For the whole process, and for those forked from it. */
void log_set_format(enum log_format format);

/* The first field holds the message. */
void log_write(enum log_level level, const struct log_field *fields);

#define LOG_FIELDS(message, ...)                                                                   \
    ((const struct log_field[]){LOG_TEXT("message", message), __VA_ARGS__})
#define log_info(...) log_write(LOG_LEVEL_INFO, LOG_FIELDS(__VA_ARGS__, {0}))
#define log_warning(...) log_write(LOG_LEVEL_WARNING, LOG_FIELDS(__VA_ARGS__, {0}))
#define log_error(...) log_write(LOG_LEVEL_ERROR, LOG_FIELDS(__VA_ARGS__, {0}))

#endif
