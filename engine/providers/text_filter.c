#include "engine/providers/text_filter.h"

#include "stdlib/base/unicode.h"

#include <ctype.h>

/* No decision looks further than this, so little is held and the work stays linear. */
enum { LOOK_AHEAD = 1024, LOOK_BACK = 64, MOST_MARKS = 3 };

#define SPACES " \t\r\n"
#define MARKS "*_"
#define SPEECH_CLOSING "[[/tts:text]]"

/* The first is the usual one. */
static const char *const thought_tags[] = {"<think>",     "<thinking>", "<thought>",
                                           "<reasoning>", "<mm:think>", "<seed:think>"};
static const char speech[] = "[[tts:text]]";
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

/* A tag of reasoning. With a length of 0, there is none. */
struct tag {
    size_t length;
    const char *usual; /* spelling of its opening */
    bool closes;
};

/* It may have spaces, and attributes. */
static struct tag read_tag(struct view *view)
{
    if (peek(view, 0) != '<')
        return (struct tag){0};
    size_t start = pass(view, 1, " ");
    bool closes = peek(view, start) == '/';
    start = pass(view, start + closes, " ");
    for (size_t i = 0; i < COUNT_OF(thought_tags); i++) {
        const char *name = thought_tags[i] + 1;
        size_t end = start;
        for (; *name != '>' && tolower((unsigned char)peek(view, end)) == *name; name++)
            end++;
        if (*name != '>' || !is_one_of(peek(view, end), " >"))
            continue;
        end = pass(view, end, " ");
        if (!closes && peek(view, pass_until(view, end, "= <>\n")) == '=')
            end = pass_until(view, end, "<>\n");
        if (peek(view, end) == '>')
            return (struct tag){end + 1, thought_tags[i], closes};
    }
    return (struct tag){0};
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
    const char *block;
    struct str word; /* the token, or the file */
};

/* Whether the tag is talked about. */
static bool is_mention(const struct text_filter *filter, struct view *view, struct tag tag)
{
    enum place place = place_of(filter);
    bool may_be_noun = place == IN_SENTENCE || place == AFTER_COLON;
    if (!tag.closes)
        return place == IN_QUOTES ||
               (may_be_noun && (character_at(view, tag.length) == U'…' ||
                                is_one_of(peek(view, tag.length), " ,.;:?!)<")));
    return filter->met_tag || (may_be_noun && runs_on(view, tag.length)) ||
           (place == IN_SENTENCE && !peek(view, tag.length)) ||
           (place == IN_QUOTES && unicode_is_quotation_mark(character_at(view, tag.length)));
}

static struct verdict judge_tag(const struct text_filter *filter, struct view *view)
{
    struct tag tag = read_tag(view);
    if (!tag.length || is_mention(filter, view, tag))
        return (struct verdict){tag.length, .action = SHOW_TAG};
    return (struct verdict){tag.length, tag.closes ? END_THOUGHT : OPEN_BLOCK, .block = tag.usual};
}

static size_t pass_marks(struct view *view, size_t at, size_t most)
{
    for (size_t i = 0; i < most && is_one_of(peek(view, at), MARKS); i++)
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
    end = pass_marks(view, end + 2, marks);
    enum place place = place_of(filter);
    if (place == IN_QUOTES || (place == IN_SENTENCE && runs_on(view, end)))
        return (struct verdict){end, .action = SHOW};
    return (struct verdict){end, spells(view, marks, speech) ? OPEN_BLOCK : DROP, .block = speech};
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

/* Returns its end, or 0. Markdown may escape its underscore. */
static size_t pass_token(struct view *view, size_t at, const char *token, bool in_any_case)
{
    for (; *token; token++, at++) {
        at += *token == '_' && peek(view, at) == '\\';
        int c = (unsigned char)peek(view, at);
        if ((in_any_case ? toupper(c) : c) != *token)
            return 0;
    }
    return at;
}

static size_t pass_wrapping(struct view *view, size_t at)
{
    static const char *const wrappers[] = {
        "<b>", "</b>", "<strong>", "</strong>", "<code>", "</code>", "\"action\"",
        "“",   "”",    "‘",        "’",         "„",      "«",       "»",
        "「",  "」",   "【",       "】",        "。",     "！"};
    for (size_t end = at + LOOK_BACK; at < end;) {
        size_t i = 0;
        while (i < COUNT_OF(wrappers) && !spells(view, at, wrappers[i]))
            i++;
        if (i < COUNT_OF(wrappers))
            at += strlen(wrappers[i]);
        else if (ispunct((unsigned char)peek(view, at)) || is_one_of(peek(view, at), SPACES))
            at++;
        else
            break;
    }
    return at;
}

/* As the whole text, a token counts in any case and whatever it is wrapped in. */
static struct verdict judge_lone_token(struct view *view)
{
    size_t start = pass_wrapping(view, 0);
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        size_t end = pass_token(view, start, tokens[i], true);
        end = end ? pass_wrapping(view, end) : 0;
        if (end && !peek(view, end))
            return (struct verdict){end, DROP_TOKEN, .word = str_from(tokens[i])};
    }
    return (struct verdict){0};
}

/* Beside other text, it counts at either end, where it stands apart. */
static struct verdict judge_token(const struct text_filter *filter, struct view *view, size_t marks)
{
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        if (peek(view, marks) != *tokens[i])
            continue;
        enum place place = place_of(filter);
        size_t bare_end = place > AFTER_SENTENCE ? 0 : pass_token(view, marks, tokens[i], false);
        if (!bare_end)
            continue;
        struct str token = str_from(tokens[i]);
        size_t end = pass(view, bare_end, "*_`\"");
        size_t stop = spells(view, end, "。") ? end + strlen("。") : end;
        size_t next = pass(view, stop, SPACES MARKS ".!");
        if (!peek(view, next) && next < LOOK_AHEAD)
            return (struct verdict){next, DROP_TOKEN, .word = token};
        bool is_longer_name =
            peek(view, bare_end) == '_' && isalnum((unsigned char)peek(view, end));
        if (place == AT_START && !is_longer_name && !(peek(view, end) == ' ' && runs_on(view, end)))
            return (struct verdict){pass(view, stop, SPACES ".,:!-"), DROP_TOKEN, .word = token};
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
    struct verdict verdict = part_text(filter).len ? (struct verdict){0} : judge_lone_token(view);
    if (!verdict.length && !filter->fence && !filter->span) {
        size_t marks = pass_marks(view, 0, MOST_MARKS);
        if (is_one_of(first, SPACES))
            verdict = judge_space(filter, view);
        else if (first == '<')
            verdict = judge_tag(filter, view);
        else
            verdict = judge_token(filter, view, marks);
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

static void add_thought(struct text_filter *filter, const char *block, struct str text)
{
    if (block == speech)
        return;
    buf_add(&filter->thought, text);
    filter->thought_tag = block;
}

static void retract(struct text_filter *filter, const char *block)
{
    add_thought(filter, block, part_text(filter));
    buf_truncate(&filter->text, filter->part_start);
    filter->retracted = true;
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
        if (!filter->thought_tag)
            retract(filter, verdict->block);
        break;
    }
    filter->removed = filter->after_gap = true;
}

/* The length of what closes the open block here, or 0. Reasoning may quote its own tag. */
static size_t closing_length(const struct text_filter *filter, struct view *view)
{
    if (filter->block == speech)
        return spells(view, 0, SPEECH_CLOSING) ? strlen(SPEECH_CLOSING) : 0;
    struct tag tag = read_tag(view);
    if (!tag.closes || tag.usual != filter->block)
        return 0;
    const struct buf *before = &filter->block_text;
    bool is_quoted = before->len && is_one_of(before->data[before->len - 1], "`\"") &&
                     peek(view, tag.length) == before->data[before->len - 1];
    return is_quoted ? 0 : tag.length;
}

/* Returns how much of the text it took. */
static size_t read_block(struct text_filter *filter, struct str text, bool is_last)
{
    struct view view = {str_first(text, LOOK_AHEAD), false};
    size_t length = closing_length(filter, &view);
    if (view.met_end && !is_last && text.len < LOOK_AHEAD)
        return 0;
    if (length) {
        add_thought(filter, filter->block, buf_str(&filter->block_text));
        buf_release(&filter->block_text);
        filter->block = NULL;
        return length;
    }
    for (length = 1; length < text.len && text.ptr[length] != '<' && text.ptr[length] != '[';)
        length++;
    buf_add(&filter->block_text, str_first(text, length));
    return length;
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

/* A block that lacks its own closing tag ends at the last of any other. */
static void close_at_other_tag(struct text_filter *filter)
{
    struct str text = buf_str(&filter->block_text);
    for (size_t at = text.len; at-- > 0;) {
        struct tag tag = read_tag(&(struct view){str_first(str_skip(text, at), LOOK_AHEAD), false});
        if (!tag.closes)
            continue;
        AUTO(buf_release) struct buf taken = filter->block_text;
        add_thought(filter, filter->block, str_first(text, at));
        filter->block_text = (struct buf){0};
        filter->block = NULL;
        sift(filter, str_skip(text, at + tag.length), true);
        return;
    }
}

/* A block that a finished reply opens halfway and never closes was not one. */
static void end_open_block(struct text_filter *filter, bool was_cut)
{
    if (was_cut || !part_text(filter).len || filter->block == speech) {
        add_thought(filter, filter->block, buf_str(&filter->block_text));
    } else {
        show(filter, str_from(filter->block));
        show(filter, buf_str(&filter->block_text));
    }
    buf_release(&filter->block_text);
    filter->block = NULL;
}

struct str text_filter_end_part(struct text_filter *filter, bool was_cut)
{
    sift(filter, buf_str(&filter->held), true);
    buf_release(&filter->held);
    if (filter->block && filter->block != speech && !was_cut)
        close_at_other_tag(filter);
    if (filter->block)
        end_open_block(filter, was_cut);
    if (was_cut && filter->starts_in_thought && !filter->thought_tag)
        retract(filter, thought_tags[0]);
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
