/* A target is one file that defines fuzz_one(). It is linked with libFuzzer, or with replay.c. */
#ifndef OCL_TESTS_FUZZ_H
#define OCL_TESTS_FUZZ_H

#include "stdlib/base/str.h"

/* Aborts if the input breaks a promise. The bytes are aligned as malloc() aligns, and no NUL
 * follows them. */
void fuzz_one(struct str input);

/* The name under which both drivers call it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Aborts, and shows the text, unless it is JSON by RFC 8259. Our own reader has no say in that. */
void fuzz_require_json(struct str text);

/* Removes a piece of a few bytes from a text that is not empty, as a socket might. */
struct str fuzz_take_piece(struct str *text);

#endif
