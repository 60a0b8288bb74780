/* The assertions of occ test. doc/ci.md describes their language. */
#ifndef OCL_EXPECT_EXPECT_H
#define OCL_EXPECT_EXPECT_H

#include "compiler/analysis/reach.h"

struct expectation {
    const struct ast *node; /* checked, so that its members have the right kinds */
    struct str name;
    uint32_t line;
    struct strs failures; /* none if it holds */
};

/* Set the first two members and leave the rest zero. */
struct expectations {
    const struct program *program;
    const struct artifact *artifact; /* of that program */
    struct config file;              /* its arena holds all that is here */
    VEC(struct expectation) all;
    uint32_t failed;
};

/* Checks the parsed file and lists its assertions. Mistakes go to the file's diagnostics, and
 * include names that the config lacks where they would let an assertion hold by accident. */
void expectations_read(struct expectations *expectations);

/* The file must have no mistakes. */
void expectations_judge(struct expectations *expectations);

void expectations_release(struct expectations *expectations);

/* The message and the sender that an assertion's "message" stands for. */
struct route_input expect_message(struct arena *arena, const struct ast *node,
                                  struct sender *sender);

typedef void expect_writer(struct buf *out, const struct expectations *expectations);
expect_writer expect_write_tap, expect_write_junit;

#endif
