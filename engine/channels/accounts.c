#include "engine/channels/accounts.h"

#include "engine/core/log.h"
#include "engine/net/http_server.h"

#include <stdlib.h>

static struct account_settings resolve(const struct vault *vault, const struct channel *channel,
                                       const struct channel_account *wanted, struct arena *arena)
{
    struct account_settings settings = {
        .id = wanted->account,
        .api_root = str_or(vault_url(vault, &wanted->api_root), str_from(channel->api_root)),
    };
    while (str_ends_with(settings.api_root, STR("/")))
        settings.api_root.len--;
    VEC_EACH (token, &wanted->tokens) {
        struct named_value secret = {token->name, vault_get(vault, token->secret)};
        if (secret.value.len)
            *VEC_PUSH(arena, &settings.secrets) = secret;
    }
    VEC_EACH (option, &wanted->options)
        *VEC_PUSH(arena, &settings.options) = (struct named_value){option->name, option->value};
    return settings;
}

static bool same_settings(const struct account_settings *a, const struct account_settings *b)
{
    AUTO(buf_release) struct buf first = {0};
    AUTO(buf_release) struct buf second = {0};
    record_encode(&first, &account_settings_record, a);
    record_encode(&second, &account_settings_record, b);
    return str_eq(buf_str(&first), buf_str(&second));
}

static struct account **find_slot(const struct accounts *accounts, struct str channel,
                                  struct str id)
{
    VEC_EACH (slot, &accounts->all) {
        if (*slot && str_is(channel, (*slot)->channel->name) && str_eq((*slot)->settings.id, id))
            return slot;
    }
    return NULL;
}

struct account *accounts_find(const struct accounts *accounts, struct str channel, struct str id)
{
    struct account **slot = find_slot(accounts, channel, id);
    return slot ? *slot : NULL;
}

static struct account *keep_or_make(struct accounts *old, const struct channel *channel,
                                    const struct channel_account *wanted)
{
    AUTO(arena_release) struct arena arena = {0};
    struct account_settings settings =
        resolve(old->gateway->deployment->vault, channel, wanted, &arena);
    struct account **slot = find_slot(old, wanted->channel, wanted->account);
    if (!slot || (*slot)->health == ACCOUNT_OFF || !same_settings(&(*slot)->settings, &settings))
        return account_new(old->gateway, channel, &settings);
    struct account *kept = *slot;
    *slot = NULL;
    return kept;
}

static void free_all(struct accounts *accounts)
{
    VEC_EACH (account, &accounts->all) {
        if (*account)
            account_free(*account);
    }
    arena_release(&accounts->arena);
}

static struct str token_of(const struct account *account)
{
    return account_secret(account, account->channel->token_key);
}

/* Two connections for one bot would take each other's messages. */
static const struct account *find_twin(const struct accounts *accounts,
                                       const struct account *account)
{
    struct str token = account_secret(account, account->channel->token_key);
    VEC_EACH (other, &accounts->all) {
        if ((*other)->receiving && (*other)->channel == account->channel &&
            str_eq(account_secret(*other, account->channel->token_key), token))
            return *other;
    }
    return NULL;
}

void accounts_reload(struct accounts *accounts)
{
    const struct gateway *gateway = accounts->gateway;
    if (gateway->options->offline)
        return;
    struct accounts old = *accounts;
    *accounts = (struct accounts){.gateway = old.gateway};
    VEC_EACH (wanted, &gateway->deployment->settings->accounts) {
        const struct channel *channel = channel_find(wanted->channel);
        if (channel)
            *VEC_PUSH(&accounts->arena, &accounts->all) = keep_or_make(&old, channel, wanted);
        else
            log_warning(
                "this engine lacks a channel that the config names; bridge it to /v1/inbound",
                LOG_STR("channel", wanted->channel));
    }
    /* The old ones go first, so that no token is ever polled twice. */
    free_all(&old);
    VEC_EACH (account, &accounts->all) {
        const struct account *twin = (*account)->receiving ? NULL : find_twin(accounts, *account);
        if (twin)
            account_off(*account, "it has the same token as the account %s", twin->settings.id.ptr);
        else if (!(*account)->receiving)
            account_start(*account);
    }
}

struct accounts *accounts_open(struct gateway *gateway)
{
    struct accounts *accounts = NEW(struct accounts);
    accounts->gateway = gateway;
    accounts_reload(accounts);
    return accounts;
}

void accounts_stop_receiving(struct accounts *accounts)
{
    VEC_EACH (account, &accounts->all)
        account_stop(*account);
}

void accounts_close(struct accounts *accounts)
{
    if (accounts)
        free_all(accounts);
    free(accounts);
}

bool accounts_have_bot(const struct accounts *accounts, struct str channel)
{
    VEC_EACH (account, &accounts->all) {
        if (str_is(channel, (*account)->channel->name) && token_of(*account).len)
            return true;
    }
    return false;
}

static bool listens_at(const struct account *account, struct str path)
{
    return account->webhook_path.len && str_eq(account->webhook_path, path);
}

bool accounts_have_webhook(const struct accounts *accounts, struct str path)
{
    VEC_EACH (account, &accounts->all) {
        if (listens_at(*account, path))
            return true;
    }
    return false;
}

/* Accounts may share a path: a request belongs to the one whose secret it proves. */
void accounts_take_webhook(const struct accounts *accounts, struct http_request *http)
{
    if (accounts->gateway->phase != GATEWAY_RUNNING) {
        http_refuse(http, 503, "busy", "the engine is stopping");
        return;
    }
    VEC_EACH (account, &accounts->all) {
        if ((*account)->receiving && listens_at(*account, http->path) &&
            (*account)->channel->take_webhook(*account, http))
            return;
    }
    log_warning("request refused", LOG_TEXT("reason", "a webhook's secret or signature is wrong"));
    http_refuse(http, 401, "unauthorized", "the secret or the signature is wrong");
}
