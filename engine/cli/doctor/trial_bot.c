/* Asks a chat service whether it takes one of an account's tokens. */
#include "engine/cli/doctor/trial.h"

#include "engine/gateway/delivery/accounts.h"
#include "stdlib/base/json_reader.h"

#define ANSWER_MAX_BYTES MIB

struct bot_trial {
    struct trial trial;
    struct account *account;
    const struct token_check *check;
};

static struct bot_trial *add_trial(struct live *live, struct account *account, struct str subject)
{
    struct bot_trial *trial = ARENA_NEW(live->arena, struct bot_trial);
    *trial = (struct bot_trial){{.kind = &bot_trials, .subject = subject}, .account = account};
    trial_add(live, &trial->trial, &named_value_record, &(struct named_value){.name = subject});
    return trial;
}

static void plan_for_account(struct live *live, const struct channel *channel,
                             const struct channel_account *wanted)
{
    struct account *account = ARENA_NEW(live->arena, struct account);
    account->channel = channel;
    account->settings = accounts_resolve(live->examination->deployment->vault, wanted, live->arena);
    struct str name = ARENA_CONCAT(live->arena, wanted->channel, STR("/"), wanted->account);
    struct error error;
    if (!account_prepare(account, &error)) {
        trial_end(&add_trial(live, account, name)->trial, VERDICT_PROBLEM, "%s", error.message);
        return;
    }
    for (const struct token_check *check = channel->token_checks; check->key; check++) {
        if (account_secret(account, check->key).len)
            add_trial(live, account, name)->check = check;
    }
}

static void plan(struct live *live)
{
    VEC_EACH (wanted, &live->examination->deployment->settings->accounts) {
        const struct channel *channel = channel_find(wanted->channel);
        if (channel)
            plan_for_account(live, channel, wanted);
    }
}

static void on_done(void *context, UNUSED struct http_call *call, const struct http_result *result)
{
    struct bot_trial *trial = context;
    const char *key = trial->check->key;
    struct error not_json;
    AUTO(json_release) struct json_object *body = json_parse(result->body, &not_json);
    struct token_verdict verdict = trial->check->judge(body);
    struct str said = account_redact(trial->account, trial->trial.live->arena, verdict.said);
    trial->trial.call = NULL;
    if (result->failure)
        trial_end(&trial->trial, VERDICT_PROBLEM, "its %s could not be checked: %s", key,
                  result->failure);
    else if (verdict.is_taken)
        trial_end(&trial->trial, VERDICT_OK, "its %s works%s%.*s", key,
                  said.len ? ", for the bot " : "", STR_ARG(said));
    else
        trial_end(&trial->trial, VERDICT_PROBLEM, "its %s got HTTP %ld%s%.*s", key, result->status,
                  said.len ? ": " : "", STR_ARG(said));
}

static void start(struct trial *base)
{
    struct bot_trial *trial = CONTAINER_OF(base, struct bot_trial, trial);
    const struct live *live = base->live;
    AUTO(api_request_release) struct api_request request = {0};
    trial->check->request(trial->account, &request);
    struct http_spec spec = account_call_spec(
        trial->account, &request,
        (struct http_spec){.silence_ms =
                               live->examination->deployment->settings->limits.channel_timeout_ms,
                           .max_body = ANSWER_MAX_BYTES,
                           .on_done = on_done,
                           .context = trial});
    if (spec.body.ptr)
        spec.body = arena_copy(live->arena, spec.body);
    base->call = http_call_start(live->http, &spec);
}

const struct trial_kind bot_trials = {.check = "bots", .plan = plan, .start = start};
