#include "engine/text/redact.h"

#include "stdlib/base/buf.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>

enum {
    KEPT_BYTES = 600,
    TELLING_END = 4,     /* as in "the key that ends in 7f3a" */
    TELLING_RUN = 6,     /* anywhere in a secret */
    TELLING_PHRASE = 12, /* of several words, which might be a pass phrase */
    LONGEST_WORD = 16,
    LONGEST_PLACEHOLDER = 7, /* of one word */
    MOST_PLACEHOLDER_WORDS = 4,
};

/* A secret that is made of words, and has one of these, guards nothing. The last two start the
 * media types that headers hold. */
static const char *const placeholder_words[] = {
    "dummy",       "empty",  "local",  "no",          "none", "not",
    "placeholder", "studio", "unused", "application", "text",
};

static const struct str mask_signs[] = {STR_INIT("*"), STR_INIT("..."), STR_INIT("…"),
                                        STR_INIT("•")};

static int is_key_char(int c)
{
    return isalnum(c) || c == '-' || c == '_';
}

/* Removes and returns the bytes of this class that the text starts with. */
static struct str take(struct str *text, int (*is_of_class)(int))
{
    size_t len = 0;
    while (len < text->len && is_of_class((unsigned char)text->ptr[len]))
        len++;
    struct str taken = str_first(*text, len);
    *text = str_skip(*text, len);
    return taken;
}

/* A part of a text, with the bytes of this class that it is joined to on either side. */
static struct str widen(struct str text, struct str part, int (*is_of_class)(int))
{
    size_t start = (size_t)(part.ptr - text.ptr);
    struct str after = str_skip(text, start + part.len);
    size_t end = start + part.len + take(&after, is_of_class).len;
    while (start > 0 && is_of_class((unsigned char)text.ptr[start - 1]))
        start--;
    return str_skip(str_first(text, end), start);
}

/* "word", "Word" or "WORD". */
static bool is_word(struct str text)
{
    struct str rest = text;
    if (take(&rest, isupper).len <= 1)
        take(&rest, islower);
    return !rest.len && text.len <= LONGEST_WORD;
}

static struct str next_token(struct str *text)
{
    while (text->len && !isalnum((unsigned char)text->ptr[0]))
        *text = str_skip(*text, 1);
    return take(text, isalnum);
}

/* 0 if it holds anything but words. */
static size_t count_words(struct str text)
{
    size_t count = 0;
    for (struct str token; (token = next_token(&text)).len; count++) {
        if (!is_word(token))
            return 0;
    }
    return count;
}

static bool is_placeholder(struct str secret)
{
    if (secret.len < TELLING_END || (is_word(secret) && secret.len <= LONGEST_PLACEHOLDER))
        return true;
    size_t words = count_words(secret);
    bool may_hold_password = str_contains(secret, STR(":"));
    if (!words || words > MOST_PLACEHOLDER_WORDS || may_hold_password)
        return false;
    for (struct str word; (word = next_token(&secret)).len;) {
        for (size_t i = 0; i < COUNT_OF(placeholder_words); i++) {
            if (str_eq_ascii_nocase(word, str_from(placeholder_words[i])))
                return true;
        }
    }
    return false;
}

/* Whether a run that the text shares with a secret is just language, in both of them. */
static bool is_ordinary(struct str text, struct str run, struct str secret)
{
    struct str in_secret = {str_find(secret, run), run.len};
    size_t words = count_words(widen(text, run, isalpha));
    return words && (words == 1 || run.len < TELLING_PHRASE) &&
           count_words(widen(secret, in_secret, isalpha));
}

/* How many bytes from this offset on give away the secret, or a part of it. */
static size_t telling_length(struct str text, size_t at, struct str secret)
{
    struct str rest = str_skip(text, at);
    struct str run = str_first(rest, 0);
    while (run.len < rest.len && str_contains(secret, str_first(rest, run.len + 1)))
        run.len++;
    bool is_end = run.len >= TELLING_END && str_ends_with(secret, run) &&
                  widen(text, run, isalnum).len == run.len;
    if (run.len < TELLING_RUN && !is_end)
        return 0;
    if (run.len == secret.len)
        return run.len;
    /* A space or a sign after a word does not tie it to the next. */
    while (run.len && !isalnum((unsigned char)run.ptr[run.len - 1]))
        run.len--;
    return !isalnum((unsigned char)rest.ptr[0]) || is_ordinary(text, run, secret) ? 0 : run.len;
}

static struct str take_mask(struct str *text)
{
    struct str start = *text;
    for (size_t i = 0; i < COUNT_OF(mask_signs); i++) {
        while (str_consume(text, mask_signs[i]))
            continue;
    }
    return str_first(start, start.len - text->len);
}

/* The length of the masked key that the text starts with, or 0. Four stars mark one even if it is
 * not ours, as when a relay passes on what was said of its own key. */
static size_t echo_length(struct str text, const struct strs *secrets)
{
    struct str head = take(&text, is_key_char);
    struct str mask = take_mask(&text);
    if (!mask.len)
        return 0;
    struct str tail = take(&text, is_key_char);
    bool is_echo = (head.len || tail.len) && str_starts_with(mask, STR("****"));
    VEC_EACH (secret, secrets) {
        is_echo |= head.len > 1 && str_starts_with(*secret, head);
        is_echo |= tail.len > 1 && str_ends_with(*secret, tail);
    }
    return is_echo ? head.len + mask.len + tail.len : 0;
}

static size_t hidden_length(struct str text, size_t at, const struct strs *secrets)
{
    bool starts_token = at == 0 || !is_key_char((unsigned char)text.ptr[at - 1]);
    size_t longest = starts_token ? echo_length(str_skip(text, at), secrets) : 0;
    VEC_EACH (secret, secrets)
        longest = size_max(longest, telling_length(text, at, *secret));
    return longest;
}

static struct strs real_secrets(struct arena *arena, const struct strs *secrets)
{
    struct strs real = {0};
    VEC_EACH (given, secrets) {
        struct str secret = *given;
        str_consume(&secret, STR("Bearer "));
        if (!is_placeholder(secret))
            strs_push(arena, &real, secret);
    }
    return real;
}

struct str redact(struct arena *arena, struct str text, const struct strs *secrets)
{
    struct strs real = real_secrets(arena, secrets);
    AUTO(buf_release) struct buf out = {0};
    size_t hidden_until = 0;
    size_t at = 0;
    while (at < text.len && out.len <= KEPT_BYTES) {
        size_t hidden = hidden_length(text, at, &real);
        if (hidden && at >= hidden_until)
            buf_add(&out, STR("[secret]"));
        if (hidden)
            hidden_until = size_max(hidden_until, at + hidden);
        if (at >= hidden_until)
            buf_add_char(&out, text.ptr[at]);
        /* Another secret may overlap the end of this one. */
        at += hidden > TELLING_PHRASE ? hidden - TELLING_PHRASE : 1;
    }
    struct str kept = utf8_first_bytes(buf_str(&out), KEPT_BYTES);
    return ARENA_CONCAT(arena, kept, at < text.len || kept.len < out.len ? STR(" [cut]") : STR(""));
}
