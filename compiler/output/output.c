#include "compiler/output/output.h"

#include "stdlib/base/unicode.h"

#include <stdio.h>

void output_spill(struct buf *out)
{
    if (out->len < 64 * KIB)
        return;
    fwrite(out->data, 1, out->len - 1, stdout);
    buf_drop(out, out->len - 1);
}

void markup_add(struct buf *out, struct str text)
{
    AUTO(buf_release) struct buf printable = {0};
    utf8_add_printable(&printable, text);
    for (struct str rest = buf_str(&printable); rest.len;) {
        int32_t c = utf8_next(&rest);
        if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'')
            buf_printf(out, "&#%d;", c);
        else /* XML has no way to write these two */
            utf8_add(out, c == 0xfffe || c == 0xffff ? UNICODE_REPLACEMENT : c);
    }
}

void markup_fill(struct buf *out, const char *template, const struct str *texts)
{
    struct str rest = str_from(template);
    struct str piece;
    while (str_cut(rest, '%', &piece, &rest)) {
        buf_add(out, piece);
        markup_add(out, *texts++);
    }
    buf_add(out, piece);
}
