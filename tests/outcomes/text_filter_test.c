/* What of a model's text reaches a person. Each sample is also fed in pieces of every size. */
#include "tests/unit/unit.h"

#include "engine/providers/text_filter.h"
#include "stdlib/base/arena.h"

#define SAME NULL

static const struct sample {
    const char *written;
    const char *shown;
    const char *thought;
} samples[] = {
    {"<think>Floor is 40.</think>\n\nIt costs 60.", "It costs 60.", "Floor is 40."},
    {"\n<THINKING>a</THINKING>One. <mm:think>b</mm:think> Two.", "One. Two.", "ab"},
    {"Hello <think>hm</think> there", "Hello there", "hm"},
    {"The floor is 40.\n</think>\n\nIt costs 60.", "It costs 60.", "The floor is 40.\n"},
    {"<think>He wrote `code` and never stopped", "", "He wrote `code` and never stopped"},
    {"<think>a</think>Yes.</think>", "Yes.", "a"},
    {"<think>a</thinking>Yes.", "Yes.", "a"},
    {"< think >a< / think >Yes.", "Yes.", "a"},
    {"<thinking mode=\"deep\">a</thinking>Yes.", "Yes.", "a"},
    {"<reasoning>a</reasoning><seed:think>b</seed:think>Yes.", "Yes.", "ab"},
    {"<think>I end with `</think>`, as told.</think>Yes.", "Yes.",
     "I end with `</think>`, as told."},
    {"<think>Run `ls`</think>Yes.", "Yes.", "Run `ls`"},
    {"Qwen ends its reasoning with </think>", SAME, ""},
    {"<thinker>a</thinker>\n< thought it was> so", SAME, ""},
    {"The tag is `<think>`, and this follows.", SAME, ""},
    {"```xml\n<think>\nx\n</think>\n```\nDone.", SAME, ""},
    {"Models use <think> and </think> tags.", SAME, ""},
    {"They write \"<think>\" first, and \"</think>\" last.", SAME, ""},
    {"Tags\n<think>\n<answer>", SAME, ""},
    {"a < b, and <b>bold</b>", SAME, ""},

    {"NO_REPLY", "", ""},
    {"\n**no_reply**. \n", "", ""},
    {"`HEARTBEAT_OK`", "", ""},
    {"\"NO_REPLY\"", "", ""},
    {"NO_REPLY\nNO_REPLY", "", ""},
    {"[NO_REPLY]", "", ""},
    {"(**NO_REPLY**)", "", ""},
    {"**`NO_REPLY`**", "", ""},
    {"“NO_REPLY”。", "", ""},
    {"> 'HEARTBEAT_OK'", "", ""},
    {"<b>NO_REPLY</b>", "", ""},
    {"NO\\_REPLY", "", ""},
    {"```\nNO_REPLY\n```", "", ""},
    {"{\"action\": \"NO_REPLY\"}", "", ""},
    {"不是问我。NO_REPLY。", "不是问我。", ""},
    {"Not for me.\n\nNO\\_REPLY", "Not for me.", ""},
    {"[NO_REPLY] is the token.", SAME, ""},
    {"{\"token\": \"NO_REPLY\", \"n\": 1}", SAME, ""},
    {"<think>Not for me.</think>\nREPLY_SKIP", "", "Not for me."},
    {"They talk among themselves.\n\n**NO_REPLY**", "They talk among themselves.", ""},
    {"All is well 👍 HEARTBEAT_OK", "All is well 👍", ""},
    {"一切正常。HEARTBEAT_OK", "一切正常。", ""},
    {"NO_REPLYThat was not for me.", "That was not for me.", ""},
    {"HEARTBEAT_OK - The disk is fine.", "The disk is fine.", ""},
    {"To stay quiet I write NO_REPLY and nothing else.", SAME, ""},
    {"The token is **NO_REPLY**.", SAME, ""},
    {"Reply with this:\n\nNO_REPLY", SAME, ""},
    {"NO_REPLY is what I write to stay quiet.", SAME, ""},
    {"`NO_REPLY` Stops the reply.", SAME, ""},
    {"NO_REPLY_ADDRESS is the variable.", SAME, ""},
    {"Токен называется NO_REPLY", SAME, ""},
    {"No", SAME, ""},
    {"No_reply@example.com wrote to you.", SAME, ""},

    {"[[reply_to_current]] Yes.", "Yes.", ""},
    {"**[[ reply_to: 12 ]]**\nYes.\n[[audio_as_voice]]", "Yes.", ""},
    {"Hi. [[tts:voice=a]][[tts:text]](laughs)[[/tts:text]] Bye.", "Hi. Bye.", ""},
    {"I put [[reply_to_current]] at the start.", SAME, ""},
    {"See [[Main Page]] and [[ttsx]], or a[[0]].", SAME, ""},
    {"Here.\nMEDIA:/tmp/out/chart.png\nNice?", "Here.\n[Not attached: chart.png]\nNice?", ""},
    {"**MEDIA:** https://example.com/a.png", "https://example.com/a.png", ""},
    {"MEDIA: the coverage was good.", SAME, ""},
    {"```\nMEDIA:/tmp/a.png\n```", SAME, ""},

    {"\n\n    indented\n\nand  spaced \n", "    indented\n\nand  spaced \n", ""},
};

static struct str filter_in_pieces(struct text_filter *filter, struct str text, size_t size)
{
    for (; text.len; text = str_skip(text, size))
        text_filter_feed(filter, str_first(text, size));
    return text_filter_end_part(filter, false);
}

static void each_sample_gives_its_text_however_it_is_cut(UNUSED void **state)
{
    AUTO(arena_release) struct arena arena = {0};
    for (const struct sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        struct str written = str_from(sample->written);
        for (size_t size = written.len; size > 0; size--) {
            AUTO(text_filter_release) struct text_filter filter = {0};
            struct str shown = arena_copy(&arena, filter_in_pieces(&filter, written, size));
            assert_string_equal(shown.ptr, sample->shown ? sample->shown : sample->written);
            assert_string_equal(buf_str(&filter.thought).ptr, sample->thought);
        }
    }
}

static void any_mixture_gives_the_same_whole_and_in_pieces(UNUSED void **state)
{
    static const char *const bits[] = {"<think>",
                                       "</think>",
                                       "</thinking >",
                                       "<b>",
                                       "\\",
                                       "。",
                                       "NO_REPLY",
                                       "HEARTBEAT_OK",
                                       "[[reply_to:1]]",
                                       "[[tts:text]]",
                                       "[[/tts:text]]",
                                       "MEDIA:",
                                       "a/b.c",
                                       "`",
                                       "```",
                                       "**",
                                       "_",
                                       "\n",
                                       " ",
                                       "  ",
                                       ".",
                                       ":",
                                       "\"",
                                       "word",
                                       "Żółw",
                                       "…",
                                       "N",
                                       "<",
                                       "[",
                                       "]]"};
    uint32_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        AUTO(buf_release) struct buf text = {0};
        for (int i = 0; i < 1 + round % 12; i++) {
            seed = seed * 1664525 + 1013904223;
            buf_add(&text, str_from(bits[(seed >> 16) % COUNT_OF(bits)]));
        }
        AUTO(text_filter_release) struct text_filter whole = {0};
        AUTO(text_filter_release) struct text_filter pieces = {0};
        if (!str_eq(filter_in_pieces(&whole, buf_str(&text), text.len),
                    filter_in_pieces(&pieces, buf_str(&text), 1 + (size_t)round % 3)))
            fail_msg("differs for: %s", text.data);
    }
}

static void ordinary_text_is_not_held_back(UNUSED void **state)
{
    AUTO(text_filter_release) struct text_filter filter = {0};
    text_filter_feed(&filter, STR("NO"));
    assert_int_equal(filter.text.len, 0);
    text_filter_feed(&filter, STR("W it is nine. And then "));
    assert_string_equal(filter.text.data, "NOW it is nine. And then ");
}

static void parts_become_paragraphs(UNUSED void **state)
{
    AUTO(text_filter_release) struct text_filter filter = {0};
    assert_true(str_is(filter_in_pieces(&filter, STR("One."), 1), "One."));
    assert_true(str_is(filter_in_pieces(&filter, STR("NO_REPLY"), 1), ""));
    assert_true(str_is(filter_in_pieces(&filter, STR("Two."), 1), "Two."));
    assert_string_equal(filter.text.data, "One.\n\nTwo.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_sample_gives_its_text_however_it_is_cut),
        cmocka_unit_test(any_mixture_gives_the_same_whole_and_in_pieces),
        cmocka_unit_test(ordinary_text_is_not_held_back),
        cmocka_unit_test(parts_become_paragraphs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
