#include "engine/gateway/delivery/accounts.h"

#include "engine/net/http_server.h"
#include "engine/os/log.h"

#include <stdlib.h>

struct account_settings accounts_resolve(const struct vault *vault,
                                         const struct channel_account *wanted, struct arena *arena)
{
    struct account_settings settings = {.id = wanted->account,
                                        .api_root = vault_url(vault, &wanted->api_root),
                                        .options = wanted->options};
    if (!settings.api_root.len)
        settings.unresolved = STR("apiRoot");
    while (str_ends_with(settings.api_root, STR("/")))
        settings.api_root.len--;
    VEC_EACH (token, &wanted->tokens) {
        struct named_value secret = {token->name, vault_get(vault, token->secret)};
        if (secret.value.len)
            *VEC_PUSH(arena, &settings.secrets) = secret;
        else if (str_is(secret.name, "proxy"))
            settings.unresolved = secret.name;
    }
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

static struct str make_key(struct arena *arena, struct str channel, struct str name)
{
    return arena_printf(arena, "%.*s/%.*s", STR_ARG(channel), STR_ARG(name));
}

struct account *accounts_find(const struct accounts *accounts, struct str channel, struct str id)
{
    AUTO(arena_release) struct arena arena = {0};
    return map_get(&accounts->by_name, make_key(&arena, channel, id));
}

/* Takes the account over from old, if it can go on as it is. */
static void add_account(struct accounts *accounts, struct accounts *old,
                        const struct channel *channel, const struct channel_account *wanted)
{
    AUTO(arena_release) struct arena arena = {0};
    struct account_settings settings =
        accounts_resolve(accounts->runtime->deployment->vault, wanted, &arena);
    struct str key = make_key(&accounts->arena, wanted->channel, wanted->account);
    struct account *account = map_get(&old->by_name, key);
    if (account && account->health != ACCOUNT_OFF && same_settings(&account->settings, &settings))
        map_remove(&old->by_name, key);
    else
        account = account_new(&accounts->host, channel, &settings);
    *VEC_PUSH(&accounts->arena, &accounts->all) = account;
    map_put(&accounts->by_name, key, account);
}

static void free_all(struct accounts *accounts)
{
    size_t cursor = 0;
    for (struct account *account; (account = map_next(&accounts->by_name, &cursor));) {
        struct holder *holder = account->holder;
        account_free(account);
        holder_vacate(holder);
    }
    map_release(&accounts->by_name);
    arena_release(&accounts->arena);
}

static struct str token_of(const struct account *account)
{
    return account_secret(account, account->channel->token_key);
}

static struct str bot_key(struct arena *arena, const struct account *account)
{
    return make_key(arena, str_from(account->channel->name), token_of(account));
}

/* Two connections for one bot would take each other's messages, so only the first is made. */
static void start_new(struct accounts *accounts)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(map_release) struct map bots = {0};
    VEC_EACH (kept, &accounts->all) {
        if ((*kept)->holder)
            map_put(&bots, bot_key(&arena, *kept), *kept);
    }
    VEC_EACH (each, &accounts->all) {
        struct account *account = *each;
        if (account->holder)
            continue;
        struct str key = bot_key(&arena, account);
        const struct account *twin = map_get(&bots, key);
        struct error error;
        if (twin)
            account_off(account, "it has the same token as the account %s", twin->settings.id.ptr);
        else if (!account_prepare(account, &error))
            account_off(account, "%s", error.message);
        else
            map_put(&bots, key, account);
        holder_take(&accounts->holders,
                    make_key(&arena, str_from(account->channel->name), account->settings.id),
                    account);
    }
}

void accounts_reload(struct accounts *accounts)
{
    const struct runtime *runtime = accounts->runtime;
    accounts->host.limits = runtime_limits(runtime);
    if (runtime->options->offline)
        return;
    struct accounts old = *accounts;
    *accounts = (struct accounts){old.host, old.runtime, old.sink, .holders = old.holders};
    VEC_EACH (wanted, &runtime->deployment->settings->accounts) {
        const struct channel *channel = channel_find(wanted->channel);
        if (channel)
            add_account(accounts, &old, channel, wanted);
        else
            log_warning(
                "this engine lacks a channel that the config names; bridge it to /v1/inbound",
                LOG_STR("channel", wanted->channel));
    }
    /* The old ones go first, so that no token is ever polled twice. */
    free_all(&old);
    start_new(accounts);
}

static struct accounts *accounts_of(struct channel_host *host)
{
    return CONTAINER_OF(host, struct accounts, host);
}

static struct http_client *host_http(struct channel_host *host)
{
    return runtime_http(accounts_of(host)->runtime);
}

static void host_sync(struct channel_host *host, cluster_synced *done, void *context)
{
    runtime_sync(accounts_of(host)->runtime, done, context);
}

static void host_receive(struct channel_host *host, const struct inbound *message,
                         account_stored *stored, void *context)
{
    const struct message_sink *sink = &accounts_of(host)->sink;
    sink->receive(sink->context, message, stored, context);
}

static void on_health(struct account *account)
{
    holder_changed(account->holder);
}

static bool is_held(const struct account *account)
{
    return holder_may_act(account->holder);
}

static void save_note(struct account *account, struct str note)
{
    holder_save_note(account->holder, note);
}

static struct str load_note(const struct account *account)
{
    return account->holder->note;
}

struct accounts *accounts_open(struct runtime *runtime, struct roles *roles)
{
    struct accounts *accounts = NEW(struct accounts);
    accounts->runtime = runtime;
    accounts->host = (struct channel_host){
        .loop = runtime->loop,
        .delivery_ms = runtime->cluster ? cluster_margin_ms(runtime->cluster) : 0,
        .http = host_http,
        .sync = host_sync,
        .receive = host_receive,
        .on_health = on_health,
        .is_held = is_held,
        .save = save_note,
        .load = load_note,
    };
    holders_init(&accounts->holders, runtime, roles);
    return accounts;
}

void accounts_start(struct accounts *accounts, struct message_sink sink)
{
    accounts->sink = sink;
    accounts_reload(accounts);
}

void accounts_stop_receiving(struct accounts *accounts)
{
    VEC_EACH (account, &accounts->all) {
        account_stop(*account);
        holder_changed((*account)->holder);
    }
}

void accounts_close(struct accounts *accounts)
{
    if (!accounts)
        return;
    free_all(accounts);
    holders_release(&accounts->holders);
    free(accounts);
}

void accounts_report(const struct accounts *accounts, account_reported *put, struct buf *out)
{
    if (accounts->holders.peers) {
        accounts->holders.peers->report(accounts, put, out);
        return;
    }
    VEC_EACH (account, &accounts->all) {
        struct account_report own = account_describe(*account);
        put(out, &own);
    }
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
    if (accounts->runtime->phase != PHASE_RUNNING) {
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
