/* Turns a model's Markdown into what a channel shows, in parts that fit its messages. */
#ifndef OCL_CHANNELS_MARKUP_H
#define OCL_CHANNELS_MARKUP_H

#include "stdlib/base/buf.h"
#include "stdlib/base/vec.h"

struct markup_pair {
    const char *open;
    const char *close;
};

/* A channel's dialect. */
struct markup {
    size_t limit; /* UTF-16 units in one message, as it is sent */

    /* Appends text so that it stays text and pings nobody. verbatim is set inside code or a link.
     * NULL if the channel takes Markdown as it is, and then nothing below is used. */
    void (*escape)(struct buf *out, struct str text, bool verbatim);
    /* Optional: the same for a message that is sent with no markup at all. */
    void (*escape_plain)(struct buf *out, struct str text);

    struct markup_pair bold;
    struct markup_pair italic;
    struct markup_pair strike;
    struct markup_pair code;
    struct markup_pair quote; /* never nested */
    const char *quote_prefix; /* of each line in a quote */
    void (*open_code_block)(struct buf *out, struct str language);
    const char *close_code_block;
    void (*open_link)(struct buf *out, struct str url); /* only for http and https */
    const char *close_link;
};

void markup_render(const struct markup *markup, struct str markdown, struct buf *out);
void markup_render_plain(const struct markup *markup, struct str markdown, struct buf *out);

/* Markdown parts, in order, each of which fits however it is rendered. It cuts at a paragraph, a
 * line or a word where it can, never inside a character, and closes and reopens a code fence that
 * it cuts. Blank parts are left out. */
struct strs markup_split(const struct markup *markup, struct str markdown, struct arena *arena);

/* Replaces &, < and >, and quotes if asked, with HTML's entities. */
void markup_add_entities(struct buf *out, struct str text, bool quotes);

size_t markup_units(struct str text);

#endif
