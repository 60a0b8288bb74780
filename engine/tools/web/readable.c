/* One walk over the tree, without recursion, since a page chooses its own depth. A table gives each
 * tag its style. */
#include "engine/tools/web/readable.h"

#include "engine/net/url.h"
#include "engine/sandbox/filter.h"
#include "engine/tools/web/html_tree.h"
#include "engine/tools/web/prose.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

enum { COUNTED_LISTS = 8, MAX_URL_BYTES = 2048, MAX_TITLE_CHARS = 200 };

RECORD(readable_request, FIELD(readable_request, html), FIELD(readable_request, url),
       FIELD(readable_request, markdown), FIELD(readable_request, enough_bytes));
RECORD(readable_page, FIELD(readable_page, title), FIELD(readable_page, text));

struct writer {
    struct arena *arena;
    const struct readable_request *request;
    struct prose prose;
    struct str base;
    unsigned verbatim;
    unsigned lists;
    long numbers[COUNTED_LISTS]; /* the next in each open list, or -1 for bullets */
    const GumboNode *grid;       /* the table of data that is being written */
    unsigned rows;
    unsigned cells;
};

struct style {
    bool skipped;
    bool one_line;
    unsigned breaks;    /* before and after */
    struct str opening; /* these two only in Markdown */
    struct str closing;
    void (*enter)(struct writer *writer, const GumboNode *node);
    void (*leave)(struct writer *writer, const GumboNode *node);
};

/* Empty unless the link leads to another page. */
static struct str link_of(const struct writer *writer, const GumboNode *node)
{
    struct str href = str_from(html_attribute(node, "href"));
    bool wanted = writer->request->markdown && !writer->verbatim && href.len < MAX_URL_BYTES;
    return wanted && !str_starts_with(href, STR("#")) && !str_starts_with(href, STR("javascript:"))
               ? href
               : STR("");
}

static void enter_link(struct writer *writer, const GumboNode *node)
{
    if (link_of(writer, node).len) {
        prose_open(&writer->prose, STR("["));
        writer->prose.in_line++;
    }
}

static void leave_link(struct writer *writer, const GumboNode *node)
{
    struct str href = link_of(writer, node);
    if (!href.len)
        return;
    writer->prose.in_line--;
    if (prose_close(&writer->prose, STR("["), STR("]")))
        buf_printf(writer->prose.out, "(%.*s)",
                   STR_ARG(str_or(url_resolve(writer->arena, writer->base, href), href)));
}

static void enter_image(struct writer *writer, const GumboNode *node)
{
    prose_open(&writer->prose, STR("(image: "));
    prose_add(&writer->prose, str_from(html_attribute(node, "alt")));
    prose_close(&writer->prose, STR("(image: "), STR(")"));
}

static void enter_list(struct writer *writer, const GumboNode *node)
{
    const char *start = html_attribute(node, "start");
    long first = start ? (int)strtol(start, NULL, 10) : 1;
    prose_break(&writer->prose, writer->lists ? 1 : 2);
    if (writer->lists < COUNTED_LISTS)
        writer->numbers[writer->lists] = html_tag(node) == GUMBO_TAG_OL ? first : -1;
    writer->prose.indents = writer->lists++;
}

static void leave_list(struct writer *writer, UNUSED const GumboNode *node)
{
    writer->lists--;
    writer->prose.indents = writer->lists ? writer->lists - 1 : 0;
    prose_break(&writer->prose, writer->lists ? 1 : 2);
}

static struct str bullet(struct writer *writer, long step)
{
    if (!writer->lists || writer->lists > COUNTED_LISTS || writer->numbers[writer->lists - 1] < 0)
        return STR("- ");
    long *number = &writer->numbers[writer->lists - 1];
    *number += step;
    return arena_printf(writer->arena, "%ld. ", *number - step);
}

static void enter_item(struct writer *writer, UNUSED const GumboNode *node)
{
    prose_open(&writer->prose, bullet(writer, 0));
}

static void leave_item(struct writer *writer, UNUSED const GumboNode *node)
{
    prose_close(&writer->prose, bullet(writer, 1), STR(""));
}

static void enter_quote(struct writer *writer, UNUSED const GumboNode *node)
{
    writer->prose.quotes += writer->request->markdown;
}

static void leave_quote(struct writer *writer, UNUSED const GumboNode *node)
{
    writer->prose.quotes -= writer->request->markdown;
}

static void add_fence(struct writer *writer)
{
    if (!writer->request->markdown || writer->verbatim || writer->prose.in_line)
        return;
    prose_break(&writer->prose, 1);
    prose_add(&writer->prose, STR("```"));
    prose_break(&writer->prose, 1);
}

static void enter_verbatim(struct writer *writer, UNUSED const GumboNode *node)
{
    add_fence(writer);
    writer->verbatim++;
}

static void leave_verbatim(struct writer *writer, UNUSED const GumboNode *node)
{
    writer->verbatim--;
    add_fence(writer);
}

static void enter_line_break(struct writer *writer, UNUSED const GumboNode *node)
{
    prose_break(&writer->prose, writer->prose.breaks ? 2 : 1);
}

/* A table that only lays a page out has a single cell, or holds tables, headings or code. */
static bool is_grid(const GumboNode *table)
{
    size_t cells = 0;
    for (const GumboNode *node = html_next(table, table); node; node = html_next(node, table)) {
        GumboTag tag = html_tag(node);
        if (tag == GUMBO_TAG_TABLE || tag == GUMBO_TAG_PRE || tag == GUMBO_TAG_H1 ||
            tag == GUMBO_TAG_H2)
            return false;
        cells += tag == GUMBO_TAG_TD || tag == GUMBO_TAG_TH;
    }
    return cells > 1;
}

static void enter_table(struct writer *writer, const GumboNode *node)
{
    writer->grid = is_grid(node) ? node : NULL;
    writer->rows = 0;
}

static void leave_table(struct writer *writer, UNUSED const GumboNode *node)
{
    writer->grid = NULL;
}

static void enter_row(struct writer *writer, UNUSED const GumboNode *node)
{
    writer->cells = 0;
    if (writer->grid) {
        prose_add(&writer->prose, STR("| "));
        writer->prose.in_line++;
    }
}

static void leave_row(struct writer *writer, UNUSED const GumboNode *node)
{
    if (!writer->grid)
        return;
    writer->prose.in_line--;
    if (writer->rows++ == 0 && writer->request->markdown) {
        prose_break(&writer->prose, 1);
        prose_add(&writer->prose, STR("|"));
        for (unsigned i = 0; i < writer->cells; i++)
            prose_add(&writer->prose, STR(" --- |"));
    }
}

static void leave_cell(struct writer *writer, const GumboNode *node)
{
    uint64_t span = 1;
    if (!str_to_uint(str_from(html_attribute(node, "colspan")), 100, &span) || !span)
        span = 1;
    for (; writer->grid && span; span--, writer->cells++)
        prose_add(&writer->prose, STR(" | "));
}

/* clang-format off */
#define SKIPPED {.skipped = true}
#define LINE {.breaks = 1}
#define PARAGRAPH {.breaks = 2}
#define HEADING(mark) {.breaks = 2, .one_line = true, .opening = STR_INIT(mark " ")}
#define MARKED(mark) {.opening = STR_INIT(mark), .closing = STR_INIT(mark)}
#define TAG(name) [GUMBO_TAG_##name]

static const struct style styles[GUMBO_TAG_LAST + 1] = {
    TAG(HEAD) = SKIPPED, TAG(TITLE) = SKIPPED, TAG(SCRIPT) = SKIPPED, TAG(STYLE) = SKIPPED,
    TAG(NAV) = SKIPPED, TAG(SVG) = SKIPPED, TAG(IFRAME) = SKIPPED, TAG(SELECT) = SKIPPED,
    TAG(DATALIST) = SKIPPED, TAG(NOEMBED) = SKIPPED, TAG(NOFRAMES) = SKIPPED,

    TAG(DIV) = LINE, TAG(DT) = LINE, TAG(DD) = LINE, TAG(CAPTION) = LINE, TAG(FIGCAPTION) = LINE,
    TAG(SUMMARY) = LINE, TAG(LEGEND) = LINE, TAG(CENTER) = LINE, TAG(BUTTON) = LINE,

    TAG(P) = PARAGRAPH, TAG(ARTICLE) = PARAGRAPH, TAG(SECTION) = PARAGRAPH, TAG(ASIDE) = PARAGRAPH,
    TAG(HEADER) = PARAGRAPH, TAG(FOOTER) = PARAGRAPH, TAG(MAIN) = PARAGRAPH, TAG(HR) = PARAGRAPH,
    TAG(ADDRESS) = PARAGRAPH, TAG(DL) = PARAGRAPH, TAG(FIGURE) = PARAGRAPH, TAG(FORM) = PARAGRAPH,
    TAG(FIELDSET) = PARAGRAPH, TAG(DETAILS) = PARAGRAPH,

    TAG(H1) = HEADING("#"), TAG(H2) = HEADING("##"), TAG(H3) = HEADING("###"),
    TAG(H4) = HEADING("####"), TAG(H5) = HEADING("#####"), TAG(H6) = HEADING("######"),

    TAG(B) = MARKED("**"), TAG(STRONG) = MARKED("**"), TAG(I) = MARKED("*"), TAG(EM) = MARKED("*"),
    TAG(CODE) = MARKED("`"), TAG(S) = MARKED("~~"), TAG(DEL) = MARKED("~~"),
    TAG(STRIKE) = MARKED("~~"), TAG(SUP) = {.opening = STR_INIT("^")},

    TAG(A) = {.enter = enter_link, .leave = leave_link},
    TAG(IMG) = {.enter = enter_image},
    TAG(BR) = {.enter = enter_line_break},
    TAG(UL) = {.enter = enter_list, .leave = leave_list},
    TAG(OL) = {.enter = enter_list, .leave = leave_list},
    TAG(LI) = {.breaks = 1, .enter = enter_item, .leave = leave_item},
    TAG(BLOCKQUOTE) = {.breaks = 2, .enter = enter_quote, .leave = leave_quote},
    TAG(PRE) = {.breaks = 2, .enter = enter_verbatim, .leave = leave_verbatim},
    TAG(TABLE) = {.breaks = 2, .enter = enter_table, .leave = leave_table},
    TAG(TR) = {.breaks = 1, .enter = enter_row, .leave = leave_row},
    TAG(TD) = {.breaks = 1, .leave = leave_cell},
    TAG(TH) = {.breaks = 1, .leave = leave_cell},
};
/* clang-format on */

static bool is_hidden(const GumboNode *node)
{
    struct str css = str_from(html_attribute(node, "style"));
    return html_attribute(node, "hidden") ||
           str_is(str_from(html_attribute(node, "role")), "navigation") ||
           str_contains(css, STR("display:none")) || str_contains(css, STR("display: none"));
}

static bool writes_marks(const struct writer *writer, const struct style *style)
{
    return style->opening.len && writer->request->markdown && !writer->verbatim;
}

/* Returns whether the node is to be entered, and later left. */
static bool enter(struct writer *writer, const GumboNode *node)
{
    if (node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE) {
        bool verbatim = writer->verbatim && !writer->prose.in_line;
        (verbatim ? prose_add_verbatim : prose_add)(&writer->prose, str_from(node->v.text.text));
    }
    const struct style *style = &styles[html_tag(node)];
    if (node->type != GUMBO_NODE_ELEMENT || style->skipped || is_hidden(node))
        return false;
    prose_break(&writer->prose, style->breaks);
    writer->prose.in_line += style->one_line;
    if (writes_marks(writer, style))
        prose_open(&writer->prose, style->opening);
    if (style->enter)
        style->enter(writer, node);
    return true;
}

static void leave(struct writer *writer, const GumboNode *node)
{
    const struct style *style = &styles[html_tag(node)];
    if (style->leave)
        style->leave(writer, node);
    if (writes_marks(writer, style))
        prose_close(&writer->prose, style->opening, style->closing);
    writer->prose.in_line -= style->one_line;
    prose_break(&writer->prose, style->breaks);
}

static void write_children(struct writer *writer, const GumboNode *root, struct buf *out)
{
    writer->prose = (struct prose){.out = out};
    const GumboNode *parent = root;
    const GumboNode *node = html_first_child(root);
    while ((node || parent != root) && out->len <= writer->request->enough_bytes) {
        if (!node) {
            leave(writer, parent);
            node = html_next_sibling(parent);
            parent = parent->parent;
        } else if (enter(writer, node)) {
            parent = node;
            node = html_first_child(node);
        } else {
            node = html_next_sibling(node);
        }
    }
    prose_release(&writer->prose);
}

static const GumboNode *find_main(const GumboNode *root)
{
    for (const GumboNode *node = root; node; node = html_next(node, root)) {
        bool is_main = html_tag(node) == GUMBO_TAG_MAIN ||
                       str_is(str_from(html_attribute(node, "role")), "main");
        if (is_main && !is_hidden(node))
            return node;
    }
    return NULL;
}

static void write_page(struct writer *writer, const GumboNode *root, struct buf *output)
{
    const GumboNode *head = html_find(root, GUMBO_TAG_HEAD);
    const GumboNode *base = head ? html_find(head, GUMBO_TAG_BASE) : NULL;
    const GumboNode *name = head ? html_find(head, GUMBO_TAG_TITLE) : NULL;
    const GumboNode *main_part = find_main(root);
    AUTO(buf_release) struct buf title = {0};
    AUTO(buf_release) struct buf text = {0};
    if (base)
        writer->base =
            url_resolve(writer->arena, writer->base, str_from(html_attribute(base, "href")));
    if (name)
        write_children(writer, name, &title);
    if (main_part)
        write_children(writer, main_part, &text);
    if (!text.len)
        write_children(writer, root, &text);
    struct readable_page page = {utf8_first_chars(buf_str(&title), MAX_TITLE_CHARS),
                                 str_first(buf_str(&text), writer->request->enough_bytes)};
    record_encode(output, &readable_page_record, &page);
}

bool readable_filter(struct str input, struct buf *output, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct readable_request request;
    if (!record_decode(input, &readable_request_record, &arena, &request))
        return error_set(error, "the request is malformed");
    const GumboNode *root = html_parse(&arena, request.html, error);
    if (root)
        write_page(&(struct writer){.arena = &arena, .request = &request, .base = request.url},
                   root, output);
    return root != NULL;
}
