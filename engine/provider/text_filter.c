#include "engine/provider/text_filter.h"

#include "stdlib/base/unicode.h"

#include <ctype.h>

/* No decision looks further than this, so little is held and the work stays linear. */
enum { LOOK_AHEAD = 1024, LOOK_BACK = 64, MOST_MARKS = 3 };

#define SPACES " \t\r\n"
#define MARKS "*_"

struct hidden_block {
    const char *opening;
    const char *closing;
};

static const struct hidden_block thoughts[] = {
    {"<think>", "</think>"},
    {"<thinking>", "</thinking>"},
    {"<thought>", "</thought>"},
    {"<mm:think>", "</mm:think>"},
};
static const struct hidden_block speech = {"[[tts:text]]", "[[/tts:text]]"};
static const char *const directives[] = {"reply_to", "audio_as_voice", "tts", "/tts"};
static const char *const tokens[] = {SILENCE_TOKEN, HEARTBEAT_TOKEN, "ANNOUNCE_SKIP", "REPLY_SKIP"};

/* What lies ahead. Each look that reaches its end notes that more text could change the verdict. */
struct view {
    struct str text;
    bool met_end;
};

static char peek(struct view *view, size_t at)
{
    if (at < view->text.len)
        return view->text.ptr[at];
    view->met_end = true;
    return 0;
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static size_t pass(struct view *view, size_t at, const char *set)
{
    while (is_one_of(peek(view, at), set))
        at++;
    return at;
}

static size_t pass_until(struct view *view, size_t at, const char *set)
{
    while (peek(view, at) && !is_one_of(peek(view, at), set))
        at++;
    return at;
}

/* In either case. */
static bool spells(struct view *view, size_t at, const char *word)
{
    for (; *word; word++, at++) {
        if (tolower((unsigned char)peek(view, at)) != tolower((unsigned char)*word))
            return false;
    }
    return true;
}

static int32_t character_at(struct view *view, size_t at)
{
    struct str rest = str_skip(view->text, at);
    int32_t c = peek(view, at) ? utf8_next(&rest) : 0;
    view->met_end |= c == UTF8_INVALID && rest.len < 3;
    return c;
}

/* What lies behind. */
enum place {
    AT_START,
    AT_LINE_START,
    AFTER_SENTENCE, /* or after a sign that is no part of one, such as an emoji */
    AFTER_COLON,    /* which announces a quotation, also on the next line */
    IN_SENTENCE,
    IN_WORD,
    IN_QUOTES,
};

static struct str part_text(const struct text_filter *filter)
{
    return str_skip(buf_str(&filter->text), filter->part_start);
}

static int32_t last_character(struct str text)
{
    size_t start = text.len - 1;
    while (start > 0 && text.len - start < 4 && ((unsigned char)text.ptr[start] & 0xc0) == 0x80)
        start--;
    text = str_skip(text, start);
    return utf8_next(&text);
}

static enum place place_of(const struct text_filter *filter)
{
    struct str before = part_text(filter);
    size_t end = before.len;
    bool has_break = false;
    bool has_space = false;
    for (; before.len && end - before.len < LOOK_BACK; before.len--) {
        char c = before.ptr[before.len - 1];
        if (!is_one_of(c, SPACES MARKS))
            break;
        has_break |= c == '\n';
        has_space |= is_one_of(c, SPACES);
    }
    if (!before.len)
        return AT_START;
    int32_t c = last_character(before);
    if (c == ':' || c == U'：')
        return AFTER_COLON;
    if (has_break)
        return AT_LINE_START;
    if (!has_space && (unicode_is_quotation_mark(c) || c == '('))
        return IN_QUOTES;
    if (unicode_is_alphanumeric(c) || c == ',' || c == '-')
        return has_space ? IN_SENTENCE : IN_WORD;
    return AFTER_SENTENCE;
}

static bool starts_line(const struct text_filter *filter)
{
    struct str before = part_text(filter);
    for (size_t i = 0; i < LOOK_BACK && before.len && is_one_of(before.ptr[before.len - 1], " \t");
         i++)
        before.len--;
    return !before.len || before.ptr[before.len - 1] == '\n';
}

/* Whether a sentence runs on after this point, as it does after a noun. */
static bool runs_on(struct view *view, size_t at)
{
    char next = peek(view, at);
    return is_one_of(next, ",.;:?!)") ||
           (next == ' ' && unicode_is_lower(character_at(view, pass(view, at, " "))));
}

/* What to do with the bytes at the start of a view. With a length of 0, a rule does not apply. */
struct verdict {
    size_t length;
    enum {
        SHOW,
        SHOW_TICKS,
        SHOW_TAG,
        DROP,
        DROP_TOKEN,
        OPEN_BLOCK,
        END_THOUGHT,
        NAME_FILE
    } action;
    const struct hidden_block *block;
    struct str word; /* the token, or the file */
};

static struct verdict judge_tag(const struct text_filter *filter, struct view *view)
{
    for (const struct hidden_block *tag = thoughts; tag < thoughts + COUNT_OF(thoughts); tag++) {
        bool opens = spells(view, 0, tag->opening);
        if (!opens && !spells(view, 0, tag->closing))
            continue;
        size_t length = strlen(opens ? tag->opening : tag->closing);
        enum place place = place_of(filter);
        bool is_noun = place == IN_SENTENCE || place == AFTER_COLON;
        if (opens && is_noun)
            is_noun =
                character_at(view, length) == U'…' || is_one_of(peek(view, length), " ,.;:?!)<");
        else if (is_noun)
            is_noun = runs_on(view, length);
        if (is_noun || (opens ? place == IN_QUOTES : filter->met_tag) ||
            (!opens && place == IN_QUOTES && unicode_is_quotation_mark(character_at(view, length))))
            return (struct verdict){length, .action = SHOW_TAG};
        return (struct verdict){length, opens ? OPEN_BLOCK : END_THOUGHT, .block = tag};
    }
    return (struct verdict){0};
}

static size_t pass_closing_marks(struct view *view, size_t at, size_t marks)
{
    for (size_t i = 0; i < marks && is_one_of(peek(view, at), MARKS); i++)
        at++;
    return at;
}

static struct verdict judge_directive(const struct text_filter *filter, struct view *view,
                                      size_t marks)
{
    if (!spells(view, marks, "[["))
        return (struct verdict){0};
    size_t name = pass(view, marks + 2, " ");
    size_t known = 0;
    while (known < COUNT_OF(directives) && !spells(view, name, directives[known]))
        known++;
    if (known == COUNT_OF(directives) ||
        !is_one_of(peek(view, name + strlen(directives[known])), "_: ]"))
        return (struct verdict){0};
    size_t end = pass_until(view, name, "]\n");
    if (!spells(view, end, "]]"))
        return (struct verdict){0};
    end = pass_closing_marks(view, end + 2, marks);
    enum place place = place_of(filter);
    if (place == IN_QUOTES || (place == IN_SENTENCE && runs_on(view, end)))
        return (struct verdict){end, .action = SHOW};
    return (struct verdict){end, spells(view, marks, speech.opening) ? OPEN_BLOCK : DROP,
                            .block = &speech};
}

static struct verdict judge_media(const struct text_filter *filter, struct view *view, size_t marks)
{
    if (peek(view, marks) != 'M' || !starts_line(filter) || !spells(view, marks, "MEDIA:"))
        return (struct verdict){0};
    size_t start = pass(view, marks + strlen("MEDIA:"), " *`\"");
    size_t end = pass_until(view, start, "\r\n");
    struct str file = str_skip(str_first(view->text, end), start);
    while (file.len && is_one_of(file.ptr[file.len - 1], " *`\""))
        file.len--;
    bool is_path = file.len && (is_one_of(file.ptr[0], "/.~") ||
                                (!str_contains(file, STR(" ")) &&
                                 (str_contains(file, STR("/")) || str_contains(file, STR(".")))));
    return (struct verdict){is_path ? end : 0, NAME_FILE, .word = file};
}

/* A token counts as the whole text, in any case, or at either end where it stands apart. */
static struct verdict judge_token(const struct text_filter *filter, struct view *view, size_t marks)
{
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        struct str token = str_from(tokens[i]);
        if (tolower((unsigned char)peek(view, marks)) != tolower((unsigned char)*token.ptr))
            continue;
        enum place place = place_of(filter);
        if (place > AFTER_SENTENCE || (place != AT_START && peek(view, marks) != *token.ptr) ||
            !spells(view, marks, token.ptr))
            continue;
        size_t end = pass(view, marks + token.len, "*_`\"");
        size_t next = pass(view, end, SPACES MARKS ".!");
        bool is_exact = str_starts_with(str_skip(view->text, marks), token);
        if (!peek(view, next) && next < LOOK_AHEAD && (is_exact || place == AT_START))
            return (struct verdict){next, DROP_TOKEN, .word = token};
        bool is_quoted = marks && is_one_of(*view->text.ptr, "`\"");
        bool is_longer_name =
            peek(view, marks + token.len) == '_' && isalnum((unsigned char)peek(view, end));
        if (place == AT_START && is_exact && !is_quoted && !is_longer_name &&
            !(peek(view, end) == ' ' && runs_on(view, end)))
            return (struct verdict){pass(view, end, SPACES ".,:!-"), DROP_TOKEN, .word = token};
    }
    return (struct verdict){0};
}

/* Blank lines before the first word, and the space that something removed leaves behind. */
static struct verdict judge_space(const struct text_filter *filter, struct view *view)
{
    struct str before = part_text(filter);
    if (before.len && !(filter->after_gap && is_one_of(before.ptr[before.len - 1], SPACES)))
        return (struct verdict){0};
    size_t end = pass(view, 0, before.len && !starts_line(filter) ? " \t" : SPACES);
    while (!filter->after_gap && peek(view, end) && end > 0 && view->text.ptr[end - 1] != '\n')
        end--;
    return (struct verdict){end, .action = DROP};
}

static bool may_begin_something(char c)
{
    return c == '`' || c == '\n' || c == '<' || c == '[' || c == '*' || c == '_' || c == 'A' ||
           c == 'H' || c == 'M' || c == 'N' || c == 'R';
}

static struct verdict judge(const struct text_filter *filter, struct view *view)
{
    char first = *view->text.ptr;
    bool at_start = !part_text(filter).len;
    struct verdict verdict = {0};
    if (!filter->fence && !filter->span) {
        size_t marks = size_min(pass(view, 0, MARKS), MOST_MARKS);
        if (is_one_of(first, SPACES))
            verdict = judge_space(filter, view);
        else if (first == '<')
            verdict = judge_tag(filter, view);
        else
            verdict = judge_token(filter, view, at_start && is_one_of(first, "`\"") ? 1 : marks);
        if (!verdict.length)
            verdict = judge_directive(filter, view, marks);
        if (!verdict.length)
            verdict = judge_media(filter, view, marks);
    }
    if (verdict.length)
        return verdict;
    if (first == '`')
        return (struct verdict){pass(view, 0, "`"), .action = SHOW_TICKS};
    size_t plain = 1;
    while (first != '\n' && plain < view->text.len && !may_begin_something(view->text.ptr[plain]))
        plain++;
    return (struct verdict){plain, .action = SHOW};
}

static void show(struct text_filter *filter, struct str text)
{
    if (filter->part_start && filter->part_start == filter->text.len &&
        !str_ends_with(buf_str(&filter->text), STR("\n\n"))) {
        buf_add(&filter->text, STR("\n\n"));
        filter->part_start = filter->text.len;
    }
    buf_add(&filter->text, text);
    filter->after_gap = false;
    if (str_is(text, "\n"))
        filter->span = 0;
}

static void count_ticks(struct text_filter *filter, size_t ticks)
{
    if (ticks >= 3 && ticks >= filter->fence && !filter->span && starts_line(filter))
        filter->fence = filter->fence ? 0 : ticks;
    else if (!filter->fence && (!filter->span || filter->span == ticks))
        filter->span = filter->span ? 0 : ticks;
}

/* The engine sends no files, so the reader gets the address, or is told what is missing. */
static void name_file(struct text_filter *filter, struct str file)
{
    if (str_starts_with(file, STR("https://")) || str_starts_with(file, STR("http://"))) {
        show(filter, file);
        return;
    }
    for (struct str folder, rest; str_cut(file, '/', &folder, &rest);)
        file = rest;
    show(filter, STR("[Not attached: "));
    show(filter, file);
    show(filter, STR("]"));
}

static void add_thought(struct text_filter *filter, const struct hidden_block *tag, struct str text)
{
    if (tag == &speech)
        return;
    buf_add(&filter->thought, text);
    filter->thought_tag = tag->opening;
}

static void carry_out(struct text_filter *filter, const struct verdict *verdict, struct str bytes)
{
    switch (verdict->action) {
    case SHOW_TICKS:
        count_ticks(filter, bytes.len);
        /* fall through */
    case SHOW:
    case SHOW_TAG:
        filter->met_tag |= verdict->action == SHOW_TAG;
        show(filter, bytes);
        return;
    case NAME_FILE:
        name_file(filter, verdict->word);
        return;
    case DROP:
        if (!unicode_trim(bytes).len)
            return;
        break;
    case DROP_TOKEN:
        filter->met_silence = true;
        filter->met_heartbeat |= str_is(verdict->word, HEARTBEAT_TOKEN);
        break;
    case OPEN_BLOCK:
        filter->block = verdict->block;
        break;
    case END_THOUGHT:
        if (filter->thought_tag)
            break;
        add_thought(filter, verdict->block, part_text(filter));
        buf_truncate(&filter->text, filter->part_start);
        filter->retracted = true;
        break;
    }
    filter->removed = filter->after_gap = true;
}

/* Returns how much of the text it took. */
static size_t read_block(struct text_filter *filter, struct str text, bool is_last)
{
    const char *closing = filter->block->closing;
    for (size_t at = 0; at < text.len; at++) {
        struct view view = {str_skip(text, at), false};
        bool closes = text.ptr[at] == *closing && spells(&view, 0, closing);
        if (!closes && (is_last || !view.met_end))
            continue;
        buf_add(&filter->block_text, str_first(text, at));
        if (!closes)
            return at;
        add_thought(filter, filter->block, buf_str(&filter->block_text));
        buf_release(&filter->block_text);
        filter->block = NULL;
        return at + strlen(closing);
    }
    buf_add(&filter->block_text, text);
    return text.len;
}

/* Returns what must wait for more. */
static struct str sift(struct text_filter *filter, struct str text, bool is_last)
{
    for (size_t taken = 1; text.len && taken; text = str_skip(text, taken)) {
        if (filter->block) {
            taken = read_block(filter, text, is_last);
            continue;
        }
        struct view view = {str_first(text, LOOK_AHEAD), false};
        struct verdict verdict = judge(filter, &view);
        taken = view.met_end && !is_last && text.len < LOOK_AHEAD ? 0 : verdict.length;
        if (taken)
            carry_out(filter, &verdict, str_first(text, taken));
    }
    return text;
}

void text_filter_feed(struct text_filter *filter, struct str more)
{
    filter->fed += more.len;
    if (!filter->held.len) {
        struct str rest = sift(filter, more, false);
        if (rest.len)
            buf_add(&filter->held, rest);
        return;
    }
    buf_add(&filter->held, more);
    buf_drop(&filter->held, filter->held.len - sift(filter, buf_str(&filter->held), false).len);
}

/* A block that a finished reply opens halfway and never closes was not one. */
static void end_open_block(struct text_filter *filter, bool was_cut)
{
    if (was_cut || !part_text(filter).len || filter->block == &speech) {
        add_thought(filter, filter->block, buf_str(&filter->block_text));
    } else {
        show(filter, str_from(filter->block->opening));
        show(filter, buf_str(&filter->block_text));
    }
    buf_release(&filter->block_text);
    filter->block = NULL;
}

struct str text_filter_end_part(struct text_filter *filter, bool was_cut)
{
    sift(filter, buf_str(&filter->held), true);
    buf_release(&filter->held);
    if (filter->block)
        end_open_block(filter, was_cut);
    struct str part = part_text(filter);
    while (filter->removed && part.len && is_one_of(part.ptr[part.len - 1], SPACES))
        part.len--;
    filter->part_start = filter->text.len;
    filter->fence = filter->span = 0;
    filter->removed = filter->after_gap = false;
    return part;
}

void text_filter_release(struct text_filter *filter)
{
    buf_release(&filter->text);
    buf_release(&filter->thought);
    buf_release(&filter->held);
    buf_release(&filter->block_text);
    *filter = (struct text_filter){0};
}
