/* The input is a patch, a form feed, and a file's content. A patch that applies leaves each line
 * that it adds in the result. */
#include "tests/fuzz/fuzz.h"

#include "engine/tools/files/patch.h"
#include "stdlib/base/unicode.h"

static void apply(const struct file_patch *file, struct str content)
{
    struct error error;
    AUTO(buf_release) struct buf result = {0};
    if (!patch_apply(file, content, &result, &error))
        return;
    REQUIRE(utf8_valid(buf_str(&result)));
    VEC_EACH (hunk, &file->hunks) {
        VEC_EACH (line, &hunk->lines) {
            if (str_starts_with(*line, STR("+")))
                REQUIRE(str_contains(buf_str(&result), unicode_trim(str_skip(*line, 1))));
        }
    }
}

void fuzz_one(struct str input)
{
    struct error error;
    struct str text;
    struct str content;
    struct patch patch = {0};
    AUTO(arena_release) struct arena arena = {0};
    str_cut(input, '\f', &text, &content);
    if (!utf8_valid(input) || !patch_parse(text, &arena, &patch, &error))
        return;
    VEC_EACH (file, &patch) {
        REQUIRE(file->path.len);
        if (file->action != PATCH_DELETE)
            apply(file, file->action == PATCH_ADD ? STR("") : content);
    }
}
