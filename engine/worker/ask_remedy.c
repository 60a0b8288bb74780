/* What to change about a request that failed, so that the same model takes it. */
#include "engine/worker/ask_steps.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/wire/service_client.h"
#include "engine/wire/service_requests.h"
#include "engine/worker/toolbox/toolbox.h"
#include "engine/worker/transcript.h"
#include "stdlib/base/hash.h"

#include <ctype.h>

enum {
    MOST_REMEDIES = 12, /* for one answer, and one more for each key */
    MOST_OVERFLOWS = 3,
    LEAST_SUSPECT_BYTES = 1024, /* that could be left out */
    RATE_LIMIT_REST_MS = 10000,
    QUOTA_REST_MS = 600000,
};

#define REASONING_WORDS                                                                            \
    "signature|encrypted_content|encrypted content|redacted_thinking|thinking block|`thinking` "   \
    "block|required following item|'reasoning' item|of type 'reasoning'"
#define REFUSAL_WORDS                                                                              \
    "unsupported|not support|unknown|unrecognized|not permitted|not allowed|deprecated|only 1 is"

static bool is_bad_request(const struct failure *failure)
{
    return failure->kind == FAILURE_REJECTED && (failure->status == 400 || failure->status == 422);
}

static bool lower_cap(struct ask *ask, const struct failure *failure)
{
    if (!failure->lower_cap)
        return false;
    endpoint_lower_cap(ask->endpoint, failure->lower_cap);
    log_info("cap on answers lowered", LOG_STR("model", ask->endpoint->name),
             LOG_INT("tokens", endpoint_cap(ask->endpoint)));
    return true;
}

static bool use_next_key(struct ask *ask, const struct failure *failure)
{
    struct endpoint_key *key = ask->attempt.key;
    bool is_limit = failure->kind == FAILURE_RATE_LIMITED;
    if (ask->endpoint->keys.count < 2 || !failure_is_of_key(failure))
        return false;
    int64_t now = clock_steady_ms();
    int64_t usual_ms = is_limit ? RATE_LIMIT_REST_MS : QUOTA_REST_MS;
    key->resting_until_ms = now + (failure->retry_after_ms ? failure->retry_after_ms : usual_ms);
    key->is_rate_limited = is_limit;
    const struct endpoint_key *next = endpoint_key(ask->endpoint);
    /* When all rest, one may have been given credit since. A rate limit is waited for. */
    if (next->resting_until_ms > now &&
        (next->is_rate_limited || ++ask->attempt.resting_keys_tried >= ask->endpoint->keys.count))
        return false;
    log_info("trying another key", LOG_STR("model", ask->endpoint->name),
             LOG_STR("secret", next->source->secret));
    return true;
}

/* Providers bind reasoning to an account, or to all that came before it. */
static bool drop_reasoning(struct ask *ask, const struct failure *failure)
{
    if (!is_bad_request(failure) || !failure_mentions(failure, REASONING_WORDS))
        return false;
    bool had_any = transcript_disown_reasoning(ask->messages) ||
                   (!ask->attempt.without_old_reasoning && ask->history->weight);
    ask->attempt.without_old_reasoning = true;
    if (had_any)
        ask_forget_history(ask);
    return had_any;
}

static bool has_word(struct str text, struct str word)
{
    for (const char *at; (at = str_find(text, word));) {
        bool starts = at == text.ptr || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
        text = str_skip(text, (size_t)(at - text.ptr) + word.len);
        if (starts && (!text.len || !(isalnum((unsigned char)*text.ptr) || *text.ptr == '_')))
            return true;
    }
    return false;
}

/* For a model that the catalogue does not know. None of these protects anything. */
static bool drop_param(struct ask *ask, const struct failure *failure)
{
    static const char *const dispensable[] = {
        "temperature",
        "top_p",
        "top_k",
        "seed",
        "stop",
        "frequency_penalty",
        "presence_penalty",
        "reasoning_effort",
        "reasoning",
        "thinking",
        "think",
        "output_config",
        "include",
        "stream_options",
        "prompt_cache_key",
        "max_tokens",
        "max_completion_tokens",
    };
    if (!is_bad_request(failure) || !failure_mentions(failure, REFUSAL_WORDS))
        return false;
    /* Another turn has dropped one meanwhile. */
    if (ask->attempt.edition != ask->endpoint->edition)
        return true;
    for (size_t i = 0; i < COUNT_OF(dispensable); i++) {
        if (has_word(failure->cause, str_from(dispensable[i])) &&
            endpoint_drop_param(ask->endpoint, dispensable[i])) {
            log_warning("the model refuses a parameter, so it is no longer sent",
                        LOG_STR("model", ask->endpoint->name),
                        LOG_TEXT("parameter", dispensable[i]));
            return true;
        }
    }
    return false;
}

/* A result is stored before the model has taken it, so one that it refuses would stay for good. */
static bool drop_unanswered_results(struct ask *ask, const struct failure *failure)
{
    if (!ask->history->has_unanswered_results || ask->attempt.without_unanswered_results ||
        !(is_bad_request(failure) || failure->kind == FAILURE_FILTERED))
        return false;
    ask->attempt.without_unanswered_results = true;
    ask_forget_history(ask);
    return true;
}

/* A picture that a provider refuses would otherwise stay recent, since no later turn is stored. */
static bool drop_old_media(struct ask *ask, const struct failure *failure)
{
    if (!ask->history->has_media ||
        !(is_bad_request(failure) || failure->kind == FAILURE_OVERFLOW ||
          failure->kind == FAILURE_FILTERED))
        return false;
    ask->attempt.without_old_media = true;
    ask_forget_history(ask);
    return true;
}

/* The same for two errors that differ only in their figures and ids. */
static uint64_t wording_of(const struct failure *failure)
{
    uint64_t hash = 1;
    for (struct str rest = failure->cause, word; rest.len;) {
        str_cut(rest, ' ', &word, &rest);
        if (strcspn(word.ptr, "0123456789 ") >= word.len)
            hash = hash_str(word, hash);
    }
    return hash;
}

/* An error in new words is likely an overflow unless the model has taken a far longer prompt: some
 * text has twice the tokens of other text of its length. */
static bool shorten_prompt(struct ask *ask, const struct failure *failure)
{
    struct attempt *attempt = &ask->attempt;
    bool is_known =
        failure->kind == FAILURE_OVERFLOW ||
        (is_bad_request(failure) && wording_of(failure) == ask->endpoint->overflow_words);
    bool is_likely = is_bad_request(failure) &&
                     attempt->sent_bytes > ask->endpoint->largest_prompt / 2 &&
                     attempt->shortenable_bytes >= LEAST_SUSPECT_BYTES;
    if (!(is_known || is_likely) || !attempt->shortenable_bytes ||
        attempt->overflows++ >= MOST_OVERFLOWS)
        return false;
    if (!is_known) {
        attempt->suspected = *failure;
        attempt->suspected.cause = arena_copy(ask->arena, failure->cause);
    }
    attempt->refused_bytes = attempt->sent_bytes;
    size_t kept = attempt->shortenable_bytes / (attempt->overflows < MOST_OVERFLOWS ? 2 : 8);
    attempt->max_bytes = attempt->sent_bytes - attempt->shortenable_bytes + kept;
    return true;
}

void ask_learn_from_answer(struct ask *ask)
{
    struct endpoint *endpoint = ask->endpoint;
    endpoint->largest_prompt = size_max(endpoint->largest_prompt, ask->attempt.sent_bytes);
    if (ask->attempt.suspected.kind != FAILURE_NONE)
        endpoint->overflow_words = wording_of(&ask->attempt.suspected);
    ask->attempt.suspected = (struct failure){0};
}

static bool change_request(struct ask *ask, const struct failure *failure)
{
    static bool (*const remedies[])(struct ask * ask, const struct failure *failure) = {
        lower_cap,     use_next_key,   drop_reasoning,
        drop_param,    drop_old_media, drop_unanswered_results,
        shorten_prompt};
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        if (remedies[i](ask, failure)) {
            ask_prepare_history(ask);
            return true;
        }
    }
    return false;
}

static void on_renewed(void *context, const struct service_reply *reply)
{
    struct ask *ask = context;
    struct attempt *attempt = &ask->attempt;
    ask->renewal = NULL;
    if (reply->ok && reply->payload.len && !str_eq(reply->payload, attempt->key->value)) {
        endpoint_replace_key(ask->endpoint, attempt->key, reply->payload);
        toolbox_hide(ask->worker->tools.toolbox, attempt->key->value);
    }
    if (!str_eq(attempt->key->value, attempt->key_value))
        ask_prepare_history(ask);
    else if (!change_request(ask, &attempt->refusal))
        ask_move_on(ask, &attempt->refusal);
}

static bool renew_key(struct ask *ask, const struct failure *failure)
{
    struct attempt *attempt = &ask->attempt;
    if (failure->kind != FAILURE_BAD_KEY || !attempt->key || !attempt->key->source->renewable ||
        attempt->renewed_key == attempt->key)
        return false;
    attempt->renewed_key = attempt->key;
    attempt->refusal = *failure;
    attempt->refusal.cause = arena_copy(ask->arena, failure->cause);
    const struct guarded_url *base = &ask->endpoint->model.base;
    struct key_request request = {
        attempt->key->source->secret, attempt->key_value,
        str_or(base->url, worker_secret(&ask->worker->secrets, base->secret))};
    ask->renewal = service_client_call(ask->worker->services, ask->request->job, "key",
                                       &key_request_record, &request, on_renewed, ask);
    return true;
}

bool ask_remedy(struct ask *ask, const struct failure *failure)
{
    return ask->attempt.remedies++ < MOST_REMEDIES + ask->endpoint->keys.count &&
           (renew_key(ask, failure) || change_request(ask, failure));
}
