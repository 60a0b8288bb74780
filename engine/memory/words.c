#include "engine/memory/words.h"

#include "stdlib/base/unicode.h"

#include <ctype.h>
#include <utf8proc.h>

enum {
    MAX_TERMS = 32,
    MAX_DECOMPOSED = 18, /* U+FDFA */
    STEM_LETTERS = 5,
    ENDING_LETTERS = 2,
};

/* Letters that people type without their stroke or ligature, and that Unicode does not take apart.
 */
static const struct {
    int32_t letter;
    const char *plain;
} plain_letters[] = {
    {0xe6, "ae"}, {0xf0, "d"},  {0xf8, "o"},  {0xfe, "th"},  {0x111, "d"},
    {0x127, "h"}, {0x131, "i"}, {0x142, "l"}, {0x153, "oe"},
};

/* A small memory has too few notes to show that these say nothing. */
static const char common_words[] =
    " a about all am an and any are as at be been but by can could did do does for from had has"
    " have he her him his how i if in into is it its know me my of on or our s she should so some"
    " t than that the their them then there these they this to us was we were what when where"
    " which who whom whose why will with would you your"
    " co czy dla gdzie jak jest kiedy kto na o od sie w z za ze ";

static bool stands_alone(int32_t c)
{
    return (c >= 0x3040 && c <= 0x9fff) || (c >= 0x20000 && c <= 0x323af);
}

static void end_word(struct buf *out)
{
    if (out->len && out->data[out->len - 1] != ' ')
        buf_add_char(out, ' ');
}

static void add_folded(struct buf *out, int32_t c)
{
    for (size_t i = 0; i < COUNT_OF(plain_letters); i++) {
        if (plain_letters[i].letter == c) {
            buf_add(out, str_from(plain_letters[i].plain));
            return;
        }
    }
    char class = utf8proc_category_string(c)[0];
    bool in_word = class == 'L' || class == 'N';
    if (!in_word || stands_alone(c))
        end_word(out);
    if (in_word)
        utf8_add(out, c);
    if (stands_alone(c))
        end_word(out);
}

static void add_decomposed(struct buf *out, int32_t c)
{
    int32_t parts[MAX_DECOMPOSED];
    utf8proc_ssize_t count =
        utf8proc_decompose_char(c, parts, MAX_DECOMPOSED,
                                UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD |
                                    UTF8PROC_STRIPMARK | UTF8PROC_IGNORE,
                                NULL);
    for (utf8proc_ssize_t i = 0; i < count && i < MAX_DECOMPOSED; i++) {
        if (utf8proc_category_string(parts[i])[0] != 'M')
            add_folded(out, parts[i]);
    }
}

struct str words_fold(struct arena *arena, struct str text)
{
    AUTO(buf_release) struct buf out = {0};
    while (text.len) {
        int32_t c = utf8_next(&text);
        if (c > INT8_MAX)
            add_decomposed(&out, c);
        else if (c > 0 && isalnum(c))
            buf_add_char(&out, (char)tolower(c));
        else
            end_word(&out);
    }
    end_word(&out);
    return arena_copy(arena, buf_str(&out));
}

/* FTS5 knows only English endings, so a long word also matches whatever starts as it does. */
static struct str expression(struct arena *arena, struct str word)
{
    size_t letters = 0;
    for (struct str rest = word; rest.len; letters++)
        utf8_next(&rest);
    if (letters < STEM_LETTERS || strpbrk(word.ptr, "0123456789"))
        return arena_printf(arena, "\"%s\"", word.ptr);
    struct str stem = utf8_first_chars(word, size_max(letters - ENDING_LETTERS, STEM_LETTERS));
    return arena_printf(arena, "(\"%s\" OR \"%.*s\"*)", word.ptr, STR_ARG(stem));
}

struct strs words_to_match(struct arena *arena, struct str query)
{
    struct strs telling = {0};
    struct strs common = {0};
    struct str rest = words_fold(arena, query);
    for (struct str word; telling.count < MAX_TERMS && str_cut(rest, ' ', &word, &rest);) {
        bool is_common = strstr(common_words, arena_printf(arena, " %.*s ", STR_ARG(word)).ptr);
        struct strs *list = is_common ? &common : &telling;
        struct str match = expression(arena, arena_copy(arena, word));
        if (list->count < MAX_TERMS && !strs_contain(list, match))
            strs_push(arena, list, match);
    }
    return telling.count ? telling : common;
}
