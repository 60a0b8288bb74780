/* Turns the text of a config's files into one tree. */
#ifndef OCL_LOAD_READ_H
#define OCL_LOAD_READ_H

#include "compiler/config/config.h"

/* Reads a file, or what config->texts has in its place. */
MUST_USE bool read_text(const struct config *config, const char *path, size_t limit,
                        struct buf *text, struct error *error);

/* Parses one file and reports its mistakes. The result may be damaged, or NULL. */
struct ast *read_tree(struct config *config, struct source *source);

/* Replaces each object that has an $include by what it stands for. */
void read_includes(struct config *config, struct ast *root);

/* Reports the strings that were not UTF-8. How grave that is depends on the target, which a comment
 * may set, so it waits until the files are read. */
void read_report_encoding(struct config *config);

#endif
