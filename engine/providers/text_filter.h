/* Takes out of a model's text what is meant for the gateway and not for a person: reasoning in
 * tags, the tokens for silence, and OpenClaw's directives. One that is only quoted stays: in code,
 * in quotation marks, or as a word of a sentence.
 *
 * The result is the same however the text is cut into pieces. What might begin such a thing is held
 * back until it is known. The zero value is ready for use. */
#ifndef OCL_PROVIDERS_TEXT_FILTER_H
#define OCL_PROVIDERS_TEXT_FILTER_H

#include "stdlib/base/buf.h"

#define SILENCE_TOKEN "NO_REPLY"
#define HEARTBEAT_TOKEN "HEARTBEAT_OK"

struct text_filter {
    struct buf text; /* for people; its parts are paragraphs. It only grows, but for a retraction */
    /* Text turned out to be reasoning: some servers put the opening tag in the prompt. */
    bool retracted;
    bool starts_in_thought; /* set it for such a server, so that text which is cut is retracted */
    struct buf thought;
    const char *thought_tag;
    bool met_silence; /* a token for it was taken out */
    bool met_heartbeat;
    size_t fed;

    struct buf held;
    size_t part_start;
    const char *block; /* the opening of the one that is open */
    struct buf block_text;
    size_t fence; /* the backticks that opened the code it is in */
    size_t span;
    bool met_tag;
    bool removed;   /* anything, from this part */
    bool after_gap; /* and nothing has been shown since */
};

void text_filter_feed(struct text_filter *filter, struct str more);

/* Decides on what is held, and returns this part of the text. More may be fed afterwards. */
struct str text_filter_end_part(struct text_filter *filter, bool was_cut);

void text_filter_release(struct text_filter *filter);

#endif
