/* A model's Markdown, split and rendered for each channel: every part fits and is UTF-8, no letter
 * is lost, and the markup is only what we wrote. */
#include "tests/fuzz/fuzz.h"

#include "engine/channels/channel.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>

/* Small, so that short inputs are split, yet with room for a long fence line, all escaped. */
enum { SMALL_LIMIT = 800, DEEPEST = 16 };

/* Telegram refuses a message whose tags do not nest. */
static void require_nested_tags(struct str html)
{
    struct str open[DEEPEST];
    size_t depth = 0;
    for (struct str text; str_cut(html, '<', &text, &html);) {
        struct str tag;
        struct str attributes;
        REQUIRE(str_cut(html, '>', &tag, &html) && !str_contains(tag, STR("<")));
        str_cut(tag, ' ', &tag, &attributes);
        if (str_consume(&tag, STR("/"))) {
            REQUIRE(depth && str_eq(open[depth - 1], tag));
            depth--;
        } else {
            REQUIRE(depth < DEEPEST);
            open[depth++] = tag;
        }
    }
    REQUIRE(depth == 0);
}

/* In Slack, angle brackets around anything but a web address would be a mention. */
static void require_only_links(struct str mrkdwn)
{
    for (struct str text; str_cut(mrkdwn, '<', &text, &mrkdwn);)
        REQUIRE(str_eq_ascii_nocase(str_first(mrkdwn, strlen("http")), STR("http")));
}

static void require_sendable(const struct markup *markup, const struct buf *message)
{
    REQUIRE(message->len && markup_units(buf_str(message)) <= markup->limit);
    REQUIRE(utf8_valid(buf_str(message)));
}

/* Removes from the start of the whole as many of its letters and digits as the part has in order.
 */
static void tick_off(struct str *whole, struct str part)
{
    for (size_t at = 0; whole->len; *whole = str_skip(*whole, 1)) {
        if (!isalnum((unsigned char)*whole->ptr))
            continue;
        const char *found = memchr(part.ptr + at, *whole->ptr, part.len - at);
        if (!found)
            return;
        at = (size_t)(found - part.ptr) + 1;
    }
}

static void send_to(const struct channel *channel, struct str markdown,
                    void (*require_dialect)(struct str))
{
    AUTO(arena_release) struct arena arena = {0};
    struct markup markup = *channel->markup;
    markup.limit = SMALL_LIMIT;
    struct strs parts = markup_split(&markup, markdown, &arena);
    VEC_EACH (part, &parts) {
        AUTO(buf_release) struct buf rich = {0};
        AUTO(buf_release) struct buf plain = {0};
        markup_render(&markup, *part, &rich);
        markup_render_plain(&markup, *part, &plain);
        require_sendable(&markup, &rich);
        require_sendable(&markup, &plain);
        if (require_dialect)
            require_dialect(buf_str(&rich));
        tick_off(&markdown, *part);
    }
    tick_off(&markdown, STR(""));
    REQUIRE(!markdown.len);
}

void fuzz_one(struct str input)
{
    /* A model's text has been through the JSON reader, so it is UTF-8. */
    AUTO(buf_release) struct buf text = {0};
    while (input.len) {
        int32_t code_point = utf8_next(&input);
        utf8_add(&text, code_point == UTF8_INVALID ? UNICODE_REPLACEMENT : code_point);
    }
    send_to(&telegram_channel, buf_str(&text), require_nested_tags);
    send_to(&slack_channel, buf_str(&text), require_only_links);
    send_to(&discord_channel, buf_str(&text), NULL);
}
