/* A .env file is refused, or all its values are UTF-8. */
#include "tests/fuzz/fuzz.h"

#include "stdlib/base/dotenv.h"
#include "stdlib/base/file.h"
#include "stdlib/base/unicode.h"

void fuzz_one(struct str input)
{
    struct error error;
    AUTO(arena_release) struct arena arena = {0};
    AUTO(map_release) struct map variables = {0};
    AUTO(fd_close) int fd = fd_from_bytes(input, &error);
    REQUIRE(fd >= 0);
    if (!dotenv_load(arena_printf(&arena, "/proc/self/fd/%d", fd).ptr, &arena, &variables, &error))
        return;
    size_t cursor = 0;
    for (const char *value; (value = map_next(&variables, &cursor));)
        REQUIRE(utf8_valid(str_from(value)));
}
