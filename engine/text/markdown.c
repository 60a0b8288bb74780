#include "engine/text/markdown.h"

#include "stdlib/base/macros.h"

#include <md4c.h>

enum { MOST_GROWTH = 8, SPARE_BYTES = 16384, BYTES_PER_TAG = 16 };

/* md4c stops for good only at a negative result. */
static int spend(size_t *allowance, size_t bytes)
{
    if (bytes > *allowance)
        return -1;
    *allowance -= bytes;
    return 0;
}

static int enter_block(UNUSED MD_BLOCKTYPE type, UNUSED void *detail, void *allowance)
{
    return spend(allowance, BYTES_PER_TAG);
}

static int enter_span(MD_SPANTYPE type, void *detail, void *allowance)
{
    const MD_SPAN_A_DETAIL *link = detail;
    const MD_SPAN_IMG_DETAIL *image = detail;
    if (type == MD_SPAN_A)
        return spend(allowance, (size_t)link->href.size + link->title.size);
    return type == MD_SPAN_IMG ? spend(allowance, (size_t)image->src.size + image->title.size) : 0;
}

static int leave_block(UNUSED MD_BLOCKTYPE type, UNUSED void *detail, UNUSED void *allowance)
{
    return 0;
}

static int leave_span(UNUSED MD_SPANTYPE type, UNUSED void *detail, UNUSED void *allowance)
{
    return 0;
}

static int pass_text(UNUSED MD_TEXTTYPE type, UNUSED const char *text, UNUSED MD_SIZE size,
                     UNUSED void *allowance)
{
    return 0;
}

bool markdown_is_proportionate(struct str markdown, unsigned flags)
{
    const MD_PARSER parser = {
        .flags = flags,
        .enter_block = enter_block,
        .leave_block = leave_block,
        .enter_span = enter_span,
        .leave_span = leave_span,
        .text = pass_text,
    };
    size_t allowance = MOST_GROWTH * markdown.len + SPARE_BYTES;
    return md_parse(str_ptr(markdown), (MD_SIZE)markdown.len, &parser, &allowance) == 0;
}
