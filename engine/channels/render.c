#include "engine/channels/markup.h"

#include "engine/text/markdown.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>
#include <limits.h>
#include <md4c.h>

enum { DEEPEST_LIST = 8, LONGEST_LANGUAGE = 24 };

/* Stops md4c, whose spans do not always nest: in "~~[](~~)" it never leaves the first. */
enum { MISNESTED = -1 };

struct renderer {
    const struct markup *markup;
    struct buf *out;
    size_t start;
    unsigned breaks_owed; /* before the next text */
    bool at_item_start;
    unsigned quotes; /* each of these counts how deep it is nested */
    unsigned bold;
    unsigned italic;
    unsigned strike;
    unsigned links;
    unsigned lists;
    bool in_code;
    bool link_open;
    struct buf spans;                   /* the type of each that is open */
    unsigned next_number[DEEPEST_LIST]; /* one past it; 0 in a list of bullets */
};

void markup_add_entities(struct buf *out, struct str text, bool quotes)
{
    static const struct str entities[UCHAR_MAX + 1] = {['&'] = STR_INIT("&amp;"),
                                                       ['<'] = STR_INIT("&lt;"),
                                                       ['>'] = STR_INIT("&gt;"),
                                                       ['"'] = STR_INIT("&quot;")};
    size_t start = 0;
    for (size_t i = 0; i < text.len; i++) {
        struct str entity = entities[(unsigned char)text.ptr[i]];
        if (!entity.len || (text.ptr[i] == '"' && !quotes))
            continue;
        if (start < i)
            buf_add(out, str_skip(str_first(text, i), start));
        buf_add(out, entity);
        start = i + 1;
    }
    buf_add(out, str_skip(text, start));
}

static void owe_breaks(struct renderer *renderer, unsigned count)
{
    if (!renderer->at_item_start && count > renderer->breaks_owed)
        renderer->breaks_owed = count;
}

static void pay_breaks(struct renderer *renderer)
{
    for (; renderer->breaks_owed; renderer->breaks_owed--) {
        if (renderer->out->len == renderer->start)
            continue;
        buf_add_char(renderer->out, '\n');
        if (renderer->quotes && !renderer->in_code)
            buf_add(renderer->out, str_from(renderer->markup->quote_prefix));
    }
    renderer->at_item_start = false;
}

static void open_tag(struct renderer *renderer, const char *tag)
{
    pay_breaks(renderer);
    buf_add(renderer->out, str_from(tag));
}

static void close_tag(struct renderer *renderer, const char *tag)
{
    buf_add(renderer->out, str_from(tag));
}

/* Neither dialect takes a style inside itself. */
static void switch_style(struct renderer *renderer, unsigned *depth, const struct markup_pair *pair,
                         bool entering)
{
    if (entering && (*depth)++ == 0)
        open_tag(renderer, pair->open);
    else if (!entering && --*depth == 0)
        close_tag(renderer, pair->close);
}

static struct str attribute(const MD_ATTRIBUTE *value)
{
    return (struct str){value->text, value->size};
}

static void start_item(struct renderer *renderer)
{
    size_t depth = size_min(renderer->lists, DEEPEST_LIST) - 1;
    renderer->at_item_start = false;
    owe_breaks(renderer, 1);
    pay_breaks(renderer);
    buf_printf(renderer->out, "%*s", (int)(2 * depth), "");
    if (renderer->next_number[depth])
        buf_printf(renderer->out, "%u. ", renderer->next_number[depth]++ - 1);
    else
        buf_add(renderer->out, STR("• "));
    renderer->at_item_start = true;
}

/* Whatever follows a fence and does not look like a language is kept, as the block's first line. */
static void start_code_block(struct renderer *renderer, struct str info)
{
    bool is_language = info.len <= LONGEST_LANGUAGE;
    for (size_t i = 0; i < info.len; i++)
        is_language &= isalnum((unsigned char)info.ptr[i]) || strchr("+#-_.", info.ptr[i]);
    pay_breaks(renderer);
    renderer->markup->open_code_block(renderer->out, is_language ? info : STR(""));
    renderer->in_code = true;
    if (!is_language) {
        renderer->markup->escape(renderer->out, info, true);
        renderer->breaks_owed = 1;
    }
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *context)
{
    struct renderer *renderer = context;
    const struct markup *markup = renderer->markup;
    if (renderer->spans.len)
        return MISNESTED;
    if (type == MD_BLOCK_LI) {
        start_item(renderer);
        return 0;
    }
    owe_breaks(renderer, renderer->lists ? 1 : 2);
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
        renderer->next_number[size_min(++renderer->lists, DEEPEST_LIST) - 1] =
            type == MD_BLOCK_OL ? ((const MD_BLOCK_OL_DETAIL *)detail)->start + 1 : 0;
    } else if (type == MD_BLOCK_H) {
        switch_style(renderer, &renderer->bold, &markup->bold, true);
    } else if (type == MD_BLOCK_HR) {
        open_tag(renderer, "———");
    } else if (type == MD_BLOCK_QUOTE) {
        pay_breaks(renderer);
        switch_style(renderer, &renderer->quotes, &markup->quote, true);
        renderer->at_item_start = true;
    } else if (type == MD_BLOCK_CODE) {
        start_code_block(renderer, attribute(&((const MD_BLOCK_CODE_DETAIL *)detail)->info));
    }
    return 0;
}

static int leave_block(MD_BLOCKTYPE type, UNUSED void *detail, void *context)
{
    struct renderer *renderer = context;
    const struct markup *markup = renderer->markup;
    if (renderer->spans.len)
        return MISNESTED;
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
        renderer->lists--;
    } else if (type == MD_BLOCK_H) {
        switch_style(renderer, &renderer->bold, &markup->bold, false);
    } else if (type == MD_BLOCK_QUOTE) {
        switch_style(renderer, &renderer->quotes, &markup->quote, false);
    } else if (type == MD_BLOCK_CODE) {
        renderer->breaks_owed = 0;
        renderer->in_code = false;
        close_tag(renderer, markup->close_code_block);
    }
    renderer->at_item_start = false;
    owe_breaks(renderer, 1);
    return 0;
}

static bool is_web_address(struct str url)
{
    return str_eq_ascii_nocase(str_first(url, strlen("https://")), STR("https://")) ||
           str_eq_ascii_nocase(str_first(url, strlen("http://")), STR("http://"));
}

/* Any other kind of link could be a mention, so its address is shown as text. */
static void switch_link(struct renderer *renderer, struct str url, bool entering)
{
    const struct markup *markup = renderer->markup;
    if (entering && renderer->links++ == 0 && is_web_address(url)) {
        pay_breaks(renderer);
        markup->open_link(renderer->out, url);
        renderer->link_open = true;
    } else if (!entering && --renderer->links == 0) {
        if (renderer->link_open) {
            close_tag(renderer, markup->close_link);
        } else if (url.len) {
            open_tag(renderer, " (");
            markup->escape(renderer->out, url, false);
            close_tag(renderer, ")");
        }
        renderer->link_open = false;
    }
}

static int switch_span(struct renderer *renderer, MD_SPANTYPE type, void *detail, bool entering)
{
    const struct markup *markup = renderer->markup;
    if (type == MD_SPAN_STRONG) {
        switch_style(renderer, &renderer->bold, &markup->bold, entering);
    } else if (type == MD_SPAN_EM) {
        switch_style(renderer, &renderer->italic, &markup->italic, entering);
    } else if (type == MD_SPAN_DEL) {
        switch_style(renderer, &renderer->strike, &markup->strike, entering);
    } else if (type == MD_SPAN_CODE) {
        open_tag(renderer, entering ? markup->code.open : markup->code.close);
        renderer->in_code = entering;
    } else if (type == MD_SPAN_A) {
        switch_link(renderer, attribute(&((const MD_SPAN_A_DETAIL *)detail)->href), entering);
    } else if (type == MD_SPAN_IMG) {
        switch_link(renderer, attribute(&((const MD_SPAN_IMG_DETAIL *)detail)->src), entering);
    }
    return 0;
}

static int enter_span(MD_SPANTYPE type, void *detail, void *context)
{
    struct renderer *renderer = context;
    buf_add_char(&renderer->spans, (char)type);
    return switch_span(renderer, type, detail, true);
}

static int leave_span(MD_SPANTYPE type, void *detail, void *context)
{
    struct renderer *renderer = context;
    struct buf *spans = &renderer->spans;
    if (!spans->len || spans->data[spans->len - 1] != (char)type)
        return MISNESTED;
    buf_truncate(spans, spans->len - 1);
    return switch_span(renderer, type, detail, false);
}

static int add_text(MD_TEXTTYPE type, const char *bytes, MD_SIZE size, void *context)
{
    struct renderer *renderer = context;
    struct str text = type == MD_TEXT_NULLCHAR ? STR("\ufffd") : (struct str){bytes, size};
    if (str_is(text, "\n")) {
        renderer->breaks_owed++;
        return 0;
    }
    pay_breaks(renderer);
    renderer->markup->escape(renderer->out, text, renderer->in_code || renderer->link_open);
    return 0;
}

void markup_render(const struct markup *markup, struct str markdown, struct buf *out)
{
    /* No channel has tables, so theirs stay as the lines that they were written in. */
    static const MD_PARSER parser = {
        .flags = MD_FLAG_NOHTML | MD_FLAG_STRIKETHROUGH,
        .enter_block = enter_block,
        .leave_block = leave_block,
        .enter_span = enter_span,
        .leave_span = leave_span,
        .text = add_text,
    };
    if (!markup->escape) {
        buf_add(out, markdown);
        return;
    }
    struct renderer renderer = {.markup = markup, .out = out, .start = out->len};
    if (markdown_is_proportionate(markdown, parser.flags) &&
        md_parse(str_ptr(markdown), (MD_SIZE)markdown.len, &parser, &renderer) != 0)
        buf_truncate(out, renderer.start);
    buf_release(&renderer.spans);
    if (out->len == renderer.start)
        markup->escape(out, markdown, false);
}

void markup_render_plain(const struct markup *markup, struct str markdown, struct buf *out)
{
    if (markup->escape_plain)
        markup->escape_plain(out, markdown);
    else
        markup_render(markup, markdown, out);
}
