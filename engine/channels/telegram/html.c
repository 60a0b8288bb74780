/* Telegram's HTML. It has no switch to turn mentions off, and finds "@name" anywhere but in code.
 */
#include "engine/channels/telegram/telegram.h"

#include <ctype.h>

static bool is_name_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Removes and returns the text before the next "@name", and then that name, which may be empty. An
 * address such as a@example.com is no mention. */
static struct str take_until_mention(struct str *text, struct str *mention)
{
    size_t at = 0;
    while (at < text->len && (text->ptr[at] != '@' || (at > 0 && is_name_char(text->ptr[at - 1]))))
        at++;
    size_t end = at + 1;
    while (end < text->len && is_name_char(text->ptr[end]))
        end++;
    struct str before = str_first(*text, at);
    *mention = str_first(str_skip(*text, at), end - at);
    *text = str_skip(*text, end);
    return before;
}

#define WORD_JOINER "\u2060"

/* A lone "@" gets a joiner, since markup may have parted it from the name that follows. */
static void escape(struct buf *out, struct str text, bool verbatim)
{
    while (text.len && !verbatim) {
        struct str mention;
        markup_add_entities(out, take_until_mention(&text, &mention), false);
        if (mention.len > 1)
            buf_printf(out, "<code>%.*s</code>", STR_ARG(mention));
        else if (mention.len)
            buf_add(out, text.len ? STR("@") : STR("@" WORD_JOINER));
    }
    markup_add_entities(out, text, false);
}

static void escape_plain(struct buf *out, struct str text)
{
    while (text.len) {
        struct str mention;
        buf_add(out, take_until_mention(&text, &mention));
        buf_add(out, mention.len > 1 ? STR("@" WORD_JOINER) : mention);
        buf_add(out, str_skip(mention, 1));
    }
}

static void open_code_block(struct buf *out, struct str language)
{
    buf_add(out, language.len ? STR("<pre><code class=\"language-") : STR("<pre><code"));
    markup_add_entities(out, language, true);
    buf_add(out, language.len ? STR("\">") : STR(">"));
}

static void open_link(struct buf *out, struct str url)
{
    buf_add(out, STR("<a href=\""));
    markup_add_entities(out, url, true);
    buf_add(out, STR("\">"));
}

const struct markup telegram_markup = {
    .limit = 4096,
    .escape = escape,
    .escape_plain = escape_plain,
    .bold = {"<b>", "</b>"},
    .italic = {"<i>", "</i>"},
    .strike = {"<s>", "</s>"},
    .code = {"<code>", "</code>"},
    .quote = {"<blockquote>", "</blockquote>"},
    .quote_prefix = "",
    .open_code_block = open_code_block,
    .close_code_block = "</code></pre>",
    .open_link = open_link,
    .close_link = "</a>",
};
