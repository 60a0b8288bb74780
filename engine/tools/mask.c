#include "engine/tools/mask.h"

#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>

/* Shorter values occur by chance. */
enum { SHORTEST_SECRET = 6, LONGEST_WORD = 11, SHORTEST_TOKEN = 16 };

/* Longest first, so that a secret that holds another is hidden whole. */
static void insert(struct strs *hidden, struct arena *arena, struct str value)
{
    if (value.len < SHORTEST_SECRET || strs_contain(hidden, value))
        return;
    strs_push(arena, hidden, value);
    size_t at = hidden->count - 1;
    for (; at > 0 && hidden->items[at - 1].len < value.len; at--)
        hidden->items[at] = hidden->items[at - 1];
    hidden->items[at] = arena_copy(arena, value);
}

static void hide(struct strs *hidden, struct arena *arena, struct str value)
{
    AUTO(buf_release) struct buf as_json = {0};
    json_add_escaped(&as_json, value);
    insert(hidden, arena, value);
    insert(hidden, arena, buf_str(&as_json));
    if (str_consume(&value, STR("Bearer ")) || str_consume(&value, STR("Basic ")))
        hide(hidden, arena, value);
}

/* Passes over the likes of apiKey: "ollama" and MAX_TOKENS=100000, which any file may hold. */
static void hide_unless_common(struct strs *hidden, struct arena *arena, struct str value)
{
    if (value.len < SHORTEST_SECRET)
        return;
    const char *text = value.ptr;
    bool common =
        value.len <= LONGEST_WORD && (strspn(text, "0123456789") >= value.len ||
                                      strspn(text, "abcdefghijklmnopqrstuvwxyz") >= value.len);
    if (!common)
        hide(hidden, arena, value);
}

/* Finds keys inside URLs and options: long words of both letters and digits, and a URL's password.
 */
static void hide_tokens(struct strs *hidden, struct arena *arena, struct str value)
{
    bool is_url = str_contains(value, STR("://"));
    for (const char *word = value.ptr; *word; word += *word != '\0') {
        size_t len = strcspn(word, " =/:@?&,.\"\n");
        size_t digits = 0;
        for (size_t i = 0; i < len; i++)
            digits += isdigit((unsigned char)word[i]) != 0;
        if (len >= SHORTEST_TOKEN && digits > 1 && digits < len)
            hide(hidden, arena, (struct str){word, len});
        word += len;
        size_t password = strcspn(word, "@/");
        if (is_url && *word == ':' && word[password] == '@')
            hide_unless_common(hidden, arena, (struct str){word + 1, password - 1});
    }
}

/* Judges a variable, a header, an option or the last part of a config path. */
static bool names_credential(struct str name)
{
    static const char *const signs[] = {"key",           "token",  "secret",    "passw",
                                        "authorization", "cookie", "credential"};
    AUTO(arena_release) struct arena arena = {0};
    struct str folded = unicode_fold(&arena, name);
    const char *dot = strrchr(folded.ptr, '.');
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(dot ? dot : folded.ptr, signs[i]))
            return true;
    }
    return false;
}

static void hide_by_name(struct strs *hidden, struct arena *arena,
                         const struct named_secrets *named, const struct worker_secrets *secrets)
{
    VEC_EACH (entry, named) {
        if (names_credential(entry->name))
            hide_unless_common(hidden, arena, worker_secret(secrets, entry->secret));
    }
}

/* Both "--api-key=VALUE" and "--api-key", "VALUE". */
static void hide_options(struct strs *hidden, struct arena *arena, const struct strs *args,
                         const struct worker_secrets *secrets)
{
    for (size_t i = 0; i < args->count; i++) {
        struct str option;
        struct str value;
        if (!str_cut(worker_secret(secrets, args->items[i]), '=', &option, &value) &&
            i + 1 < args->count)
            value = worker_secret(secrets, args->items[i + 1]);
        if (str_starts_with(option, STR("-")) && names_credential(option))
            hide_unless_common(hidden, arena, value);
    }
}

void mask_credentials(struct strs *hidden, struct arena *arena, const struct manifest *manifest,
                      const struct worker_secrets *secrets)
{
    VEC_EACH (secret, &secrets->secrets) {
        if (names_credential(secret->name))
            hide_unless_common(hidden, arena, secret->value);
        if (!str_starts_with(secret->value, STR("/")))
            hide_tokens(hidden, arena, secret->value);
    }
    VEC_EACH (model, &manifest->models)
        VEC_EACH (key, &model->keys)
            hide_unless_common(hidden, arena, worker_secret(secrets, key->secret));
    hide_unless_common(hidden, arena, worker_secret(secrets, manifest->memory.embeddings.key));
    hide_by_name(hidden, arena, &manifest->memory.embeddings.headers, secrets);
    VEC_EACH (skill, &manifest->skills)
        hide_by_name(hidden, arena, &skill->env, secrets);
    VEC_EACH (server, &manifest->mcp_servers) {
        hide_by_name(hidden, arena, &server->env, secrets);
        hide_by_name(hidden, arena, &server->headers, secrets);
        hide_options(hidden, arena, &server->args, secrets);
    }
    hide_by_name(hidden, arena, &manifest->sandbox.env, secrets);
}

void mask_key(struct strs *hidden, struct arena *arena, struct str key)
{
    hide_unless_common(hidden, arena, key);
}

void mask_values(struct strs *hidden, struct arena *arena, const struct named_secrets *named,
                 const struct worker_secrets *secrets)
{
    VEC_EACH (entry, named)
        hide(hidden, arena, worker_secret(secrets, entry->secret));
}

struct str mask_apply(const struct strs *hidden, struct arena *arena, struct str text)
{
    VEC_EACH (secret, hidden) {
        AUTO(buf_release) struct buf masked = {0};
        for (const char *at; (at = str_find(text, *secret));) {
            size_t before = (size_t)(at - text.ptr);
            buf_add(&masked, str_first(text, before));
            buf_add(&masked, STR("[secret]"));
            text = str_skip(text, before + secret->len);
        }
        if (masked.len) {
            buf_add(&masked, text);
            text = arena_copy(arena, buf_str(&masked));
        }
    }
    return text;
}
