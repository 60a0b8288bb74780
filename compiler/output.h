/* Standard output, for reports that may be much larger than their config. */
#ifndef OCL_COMPILER_OUTPUT_H
#define OCL_COMPILER_OUTPUT_H

#include "stdlib/base/buf.h"

/* Prints and drops what has gathered, if that is much. The last byte stays, so that a writer can
 * still tell whether a separator is due. The caller prints the rest at the end. */
void output_spill(struct buf *out);

#endif
