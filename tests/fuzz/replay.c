/* Stands in for libFuzzer in an ordinary build: gives the target each file that is named. */
#include "tests/fuzz/fuzz.h"

#include "stdlib/base/file.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct error error;
        AUTO(buf_release) struct buf file = {0};
        if (!file_read(argv[i], 16 * MIB, &file, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 2;
        }
        fprintf(stderr, "Running: %s\n", argv[i]);
        /* A copy with no room to spare, so that a sanitizer sees any read past its end. */
        uint8_t *bytes = allocated(malloc(size_max(file.len, 1)));
        memcpy(bytes, buf_str(&file).ptr, file.len);
        LLVMFuzzerTestOneInput(bytes, file.len);
        free(bytes);
    }
    return 0;
}
