/* Slack's mrkdwn, both ways. Mentions and links stand in angle brackets, so text whose brackets are
 * entities pings nobody. */
#include "engine/channels/slack/slack.h"

#include "stdlib/base/unicode.h"

static void escape_plain(struct buf *out, struct str text)
{
    markup_add_entities(out, text, false);
}

static void escape(struct buf *out, struct str text, UNUSED bool verbatim)
{
    escape_plain(out, text);
}

/* Slack would show a language's name as the first line. */
static void open_code_block(struct buf *out, UNUSED struct str language)
{
    buf_add(out, STR("```\n"));
}

static void open_link(struct buf *out, struct str url)
{
    buf_add_char(out, '<');
    for (bool more = true; more;) {
        struct str piece;
        more = str_cut(url, '|', &piece, &url);
        escape_plain(out, piece);
        buf_add(out, more ? STR("%7C") : STR("|"));
    }
}

const struct markup slack_markup = {
    .limit = 4000,
    .escape = escape,
    .escape_plain = escape_plain,
    .bold = {"*", "*"},
    .italic = {"_", "_"},
    .strike = {"~", "~"},
    .code = {"`", "`"},
    .quote = {"> ", ""},
    .quote_prefix = "> ",
    .open_code_block = open_code_block,
    .close_code_block = "\n```",
    .open_link = open_link,
    .close_link = ">",
};

static void add_unescaped(struct buf *out, struct str text)
{
    while (text.len) {
        char c = *text.ptr;
        if (str_consume(&text, STR("&lt;")))
            c = '<';
        else if (str_consume(&text, STR("&gt;")))
            c = '>';
        else if (!str_consume(&text, STR("&amp;")))
            text = str_skip(text, 1);
        buf_add_char(out, c);
    }
}

/* Appends what stood in brackets: "@U1", "#C1|name", "!here", or a URL, perhaps with a label. */
static void add_reference(struct buf *out, struct str target, struct str label)
{
    if (str_starts_with(target, STR("@")) || str_starts_with(target, STR("#")) ||
        str_starts_with(target, STR("!"))) {
        if (!label.len || *target.ptr != '!')
            buf_add_char(out, *target.ptr == '#' ? '#' : '@');
        add_unescaped(out, str_or(label, str_skip(target, 1)));
    } else if (str_ends_with(target, label)) {
        /* Slack made the link out of what was typed, such as a bare host name. */
        add_unescaped(out, str_or(label, target));
    } else {
        add_unescaped(out, label);
        buf_add(out, STR(" ("));
        add_unescaped(out, target);
        buf_add_char(out, ')');
    }
}

struct str slack_read_text(struct str text, struct str bot, struct arena *arena, bool *mentioned)
{
    AUTO(buf_release) struct buf out = {0};
    struct str own_name = arena_printf(arena, "@%s", bot.ptr);
    for (struct str rest = text; rest.len;) {
        struct str piece;
        struct str target;
        struct str label;
        str_cut(rest, '<', &piece, &rest);
        add_unescaped(&out, piece);
        str_cut(rest, '>', &piece, &rest);
        str_cut(piece, '|', &target, &label);
        if (str_eq(target, own_name))
            *mentioned = true;
        else
            add_reference(&out, target, label);
    }
    return str_or(arena_copy(arena, unicode_trim(buf_str(&out))), text);
}
