/* cmocka, with the headers that it needs first, and assertions for our own types. */
#ifndef OCL_TESTS_UNIT_H
#define OCL_TESTS_UNIT_H

#include "stdlib/base/macros.h"
#include "stdlib/base/str.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define assert_str(actual, expected)                                                               \
    do {                                                                                           \
        struct str actual_ = (actual);                                                             \
        if (!str_is(actual_, expected))                                                            \
            fail_msg("\"%.*s\" is not \"%s\"", STR_ARG(actual_), expected);                        \
    } while (0)

#endif
