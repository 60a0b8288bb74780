#include "compiler/output.h"

#include <stdio.h>

void output_spill(struct buf *out)
{
    if (out->len < 64 * KIB)
        return;
    fwrite(out->data, 1, out->len - 1, stdout);
    buf_drop(out, out->len - 1);
}
