#include "engine/text/redact.h"
#include "stdlib/base/buf.h"
#include "stdlib/base/unicode.h"
#include "tests/unit/unit.h"

#define KEY "sk-proj-Zq8LmT4vXw9RkY2bNc7HdJ5pGs3Fabcd"

static struct str without(struct arena *arena, const char *secret, struct str text)
{
    struct strs secrets = {0};
    strs_push(arena, &secrets, str_from(secret));
    return redact(arena, text, &secrets);
}

static void expect(const char *secret, const char *text, const char *expected)
{
    AUTO(arena_release) struct arena arena = {0};
    assert_str(without(&arena, secret, str_from(text)), expected);
}

static void expect_kept(const char *secret, const char *text)
{
    expect(secret, text, text);
}

static void placeholders_stay(UNUSED void **state)
{
    expect_kept("", "no key");
    expect_kept("x", "max_tokens exceeds the context of model x");
    expect_kept("ollama", "model not found, try ollama pull");
    expect_kept("Bearer ollama", "use the Bearer scheme with ollama");
    expect_kept("EMPTY", "messages is EMPTY");
    expect_kept("no-key-required", "the field is required, and no-key-required is no key");
    expect_kept("sk-no-key-required", "got sk-no-key-required");
    expect_kept("application/json", "Content-Type must be application/json");
}

static void words_inside_a_secret_stay(UNUSED void **state)
{
    expect_kept("provider-marker-0123456789abcdef", "The provider provided no marker.");
    expect_kept("provider0123456789", "no such provider: a");
    expect_kept("a81f3c-authentication-token", "authentication failed: bad token");
    expect_kept("Bearer " KEY, "send a Bearer secret for the project");
    expect_kept(KEY, "**Note**: loading... 2*3 models, such as gpt-*");
}

static void keys_go(UNUSED void **state)
{
    expect(KEY, "bad key " KEY ".", "bad key [secret].");
    expect(KEY, "a" KEY "z", "a[secret]z");
    expect("Bearer " KEY, "'" KEY "'", "'[secret]'");
    expect("sk-1234", "Received API Key = sk-1234, Key Hash",
           "Received API Key = [secret], Key Hash");
    expect("sk-1", "sk-1 is no task-12", "[secret] is no task-12");
    expect("swordfish", "swordfish is wrong", "[secret] is wrong");
    expect("hunter2", "hunter2 is wrong", "[secret] is wrong");
    expect("opensesameplease", "opensesameplease is wrong", "[secret] is wrong");
    expect("super-secret-key", "super-secret-key is no secret", "[secret] is no secret");
    expect("do-not-tell-this-to-anyone", "do-not-tell-this-to-anyone?", "[secret]?");
    expect("http://me:swordfish@local", "at http://me:swordfish@local", "at [secret]");
    expect("c2VjcmV0K2tleQ==", "got c2VjcmV0K2tleQ==", "got [secret]");
}

static void telling_parts_go(UNUSED void **state)
{
    expect(KEY, "sk-proj-Zq8L is unknown", "[secret] is unknown");
    expect(KEY, "near Xw9RkY", "near [secret]");
    expect("a81f3c55d0e97f3a", "the key that ends in 7f3a", "the key that ends in [secret]");
    expect("abcdefghijklmnopqrstuvwxyz", "near ghijkl", "near [secret]");
    expect("correct-horse-battery-staple", "got correct-horse-battery", "got [secret]");
    expect("provider-marker-0123456789abcdef", "got provider-marker-01", "got [secret]");
    expect("http://me:pw-3e77a2@host/v1", "user me, pw-3e77a2", "user me, [secret]");
}

static void masked_echoes_go(UNUSED void **state)
{
    static const char *const echoes[] = {
        "sk-proj-****abcd", "****abcd",  "**cd",      "sk-pr***",
        "sk-...abcd",       "sk-p…abcd", "sk-••••cd", "other****wxyz",
    };
    AUTO(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(echoes); i++)
        expect(KEY, arena_printf(&arena, "Incorrect key: %s. See the docs.", echoes[i]).ptr,
               "Incorrect key: [secret]. See the docs.");
}

static void a_long_text_is_cut_between_characters_and_never_inside_a_key(UNUSED void **state)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf text = {0};
    while (text.len < 600)
        buf_add(&text, STR("ż"));
    expect_kept(KEY, text.data);
    for (size_t before = 570; before <= 600; before += 2) {
        struct str start = str_first(buf_str(&text), before);
        struct str shown =
            without(&arena, KEY, ARENA_CONCAT(&arena, STR(" "), start, STR(KEY), start));
        assert_true(utf8_valid(shown));
        assert_true(str_ends_with(shown, STR(" [cut]")));
        assert_in_range(shown.len, 600, 606);
        assert_false(str_contains(shown, STR("sk")));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placeholders_stay),
        cmocka_unit_test(words_inside_a_secret_stay),
        cmocka_unit_test(keys_go),
        cmocka_unit_test(telling_parts_go),
        cmocka_unit_test(masked_echoes_go),
        cmocka_unit_test(a_long_text_is_cut_between_characters_and_never_inside_a_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
