#include "engine/channels/account.h"

#include "engine/net/http_server.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/text/redact.h"
#include "stdlib/base/json_reader.h"

#include <stdlib.h>

#define ANSWER_MAX_BYTES (16 * MIB)

const char *const account_health_names[] = {"standby", "connecting", "up", "down", "off"};

RECORD(account_settings, FIELD(account_settings, id), FIELD(account_settings, api_root),
       FIELD(account_settings, unresolved), FIELD_LIST(account_settings, secrets, named_value),
       FIELD_RECORD(account_settings, options, channel_options));

/* A call or a message that the adapter waits on. */
struct account_task {
    bool abandoned;
    struct http_call *call;
    struct api_request request;
    account_answered *answered;
    account_stored *stored;
    void *context;
    LIST_ENTRY(account_task) siblings;
};

struct str account_secret(const struct account *account, const char *key)
{
    VEC_EACH (secret, &account->settings.secrets) {
        if (str_is(secret->name, key))
            return secret->value;
    }
    return STR("");
}

bool account_require_secret(const struct account *account, const char *key, struct error *error)
{
    return account_secret(account, key).len || error_set(error, "its %s is not set", key);
}

struct str account_redact(const struct account *account, struct arena *arena, struct str text)
{
    struct strs secrets = {0};
    VEC_EACH (secret, &account->settings.secrets)
        strs_push(arena, &secrets, secret->value);
    return redact(arena, text, &secrets);
}

#define LOG_ACCOUNT(account)                                                                       \
    LOG_TEXT("channel", (account)->channel->name), LOG_STR("account", (account)->settings.id)

static void set_health(struct account *account, enum account_health health)
{
    account->health = health;
    if (account->holder)
        account->host->on_health(account);
}

void account_up(struct account *account)
{
    account->failures = 0;
    if (account->health == ACCOUNT_UP)
        return;
    log_info("account up", LOG_ACCOUNT(account));
    set_health(account, ACCOUNT_UP);
}

static VPRINTF_LIKE(3) void set_problem(struct account *account, enum account_health health,
                                        const char *format, va_list args)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str problem = account_redact(account, &arena, arena_vprintf(&arena, format, args));
    if (account->health == health && str_eq(problem, account->problem))
        return;
    log_error(health == ACCOUNT_OFF ? "account off" : "account down", LOG_ACCOUNT(account),
              LOG_STR("cause", problem));
    str_free(&account->problem);
    account->problem = str_clone(problem);
    set_health(account, health);
}

int64_t account_down(struct account *account, int64_t stated_ms, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_problem(account, ACCOUNT_DOWN, format, args);
    va_end(args);
    int64_t wait = backoff_ms(account->host->limits->channel_backoff_ms, account->failures++);
    return wait > stated_ms ? wait : stated_ms;
}

void account_off(struct account *account, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_problem(account, ACCOUNT_OFF, format, args);
    va_end(args);
}

static struct account_task *add_task(struct account *account, void *context)
{
    struct account_task *task = NEW(struct account_task);
    task->context = context;
    LIST_INSERT_HEAD(&account->tasks, task, siblings);
    return task;
}

static void free_task(struct account_task *task)
{
    api_request_release(&task->request);
    free(task);
}

struct http_spec account_call_spec(const struct account *account, const struct api_request *request,
                                   struct http_spec spec)
{
    spec.method = request->method;
    spec.url = request->url;
    spec.headers = request->headers;
    /* Servers want the length of these, even if it is 0. */
    struct str method = str_from(request->method);
    bool has_body = request->body.len || str_is(method, "POST") || str_is(method, "PUT");
    spec.body = has_body ? buf_str(&request->body) : (struct str){0};
    spec.proxy = account_secret(account, "proxy");
    return spec;
}

struct http_call *account_start_call(const struct account *account,
                                     const struct api_request *request, struct http_spec spec)
{
    spec = account_call_spec(account, request, spec);
    /* Or a request could turn up long after another node has taken the account over. */
    spec.delivery_ms = account->host->delivery_ms;
    return http_call_start(account->host->http(account->host), &spec);
}

static void on_answer(void *context, struct http_call *call, const struct http_result *result)
{
    struct account_task *task = context;
    struct error not_json;
    AUTO(json_release) struct json_object *body = json_parse(result->body, &not_json);
    LIST_REMOVE(task, siblings);
    task->answered(task->context, call, result, body);
    free_task(task);
}

void account_call(struct account *account, struct api_request *request, uint32_t silence_ms,
                  account_answered *answered, void *context)
{
    struct account_task *task = add_task(account, context);
    task->answered = answered;
    task->request = *request;
    *request = (struct api_request){0};
    task->call = account_start_call(account, &task->request,
                                    (struct http_spec){.silence_ms = silence_ms,
                                                       .max_body = ANSWER_MAX_BYTES,
                                                       .on_done = on_answer,
                                                       .context = task});
}

static void ignore_answer(UNUSED void *context, UNUSED struct http_call *call,
                          UNUSED const struct http_result *result, UNUSED struct json_object *body)
{
}

void account_show_typing(struct account *account, const struct destination *to)
{
    if ((account->health != ACCOUNT_UP && account->health != ACCOUNT_STANDBY) ||
        account->paused_until_ms > clock_steady_ms())
        return;
    struct api_request request = {0};
    account->channel->request_typing(account, to, &request);
    account_call(account, &request, account->channel->typing_every_ms, ignore_answer, NULL);
}

static void on_stored(void *context, bool safe)
{
    struct account_task *task = context;
    if (!task->abandoned) {
        LIST_REMOVE(task, siblings);
        task->stored(task->context, safe);
    }
    free_task(task);
}

void account_receive(struct account *account, const struct inbound *message, account_stored *stored,
                     void *context)
{
    struct account_task *task = add_task(account, context);
    task->stored = stored;
    struct inbound whole = *message;
    whole.where.channel = whole.reply_to.channel = str_from(account->channel->name);
    whole.where.account = whole.reply_to.account = account->settings.id;
    whole.sender_verified = true;
    enum bot_policy bots = account->settings.options.other_bots;
    whole.bots_allowed =
        bots == BOTS_HEARD || (bots == BOTS_HEARD_IF_MENTIONED && whole.sender.mentioned);
    account->host->receive(account->host, &whole, on_stored, task);
}

bool account_refuse_unless_post(struct http_request *http)
{
    if (str_is(http->method, "POST"))
        return false;
    http_refuse_method(http, "POST");
    return true;
}

void account_answer_webhook(void *http, bool safe)
{
    if (safe)
        http_answer(http, 200, "text/plain", STR(""));
    else
        http_refuse(http, 503, "busy", "the message was not stored; send it again");
}

bool account_is_held(const struct account *account)
{
    return account->host->is_held(account);
}

void account_save(struct account *account, struct str note)
{
    account->host->save(account, note);
}

struct str account_load(const struct account *account)
{
    return account->host->load(account);
}

struct account_report account_describe(const struct account *account)
{
    return (struct account_report){.channel = str_from(account->channel->name),
                                   .id = account->settings.id,
                                   .health = str_from(account_health_names[account->health]),
                                   .problem = account->problem};
}

struct account *account_new(struct channel_host *host, const struct channel *channel,
                            const struct account_settings *settings)
{
    struct account *account = NEW(struct account);
    account->host = host;
    account->channel = channel;
    record_clone(&account_settings_record, settings, &account->arena, &account->settings);
    return account;
}

bool account_prepare(struct account *account, struct error *error)
{
    if (account->settings.unresolved.len)
        return error_set(error, "its %s is not set", account->settings.unresolved.ptr);
    return account->channel->prepare(account, error);
}

void account_start(struct account *account)
{
    if (account->health == ACCOUNT_OFF)
        return;
    account->receiving = true;
    account->failures = 0;
    set_health(account, ACCOUNT_CONNECTING);
    account->channel->start(account);
}

static void end_tasks(struct account *account)
{
    for (struct account_task *task = LIST_FIRST(&account->tasks), *next; task; task = next) {
        next = LIST_NEXT(task, siblings);
        if (task->stored) {
            task->abandoned = true;
            task->stored(task->context, false);
        } else {
            http_call_cancel(task->call);
            task->answered(task->context, NULL, &(struct http_result){.failure = "stopped"}, NULL);
            free_task(task);
        }
    }
    LIST_INIT(&account->tasks);
}

void account_stop(struct account *account)
{
    if (!account->receiving)
        return;
    account->receiving = false;
    end_tasks(account);
    account->channel->stop(account);
}

void account_stand_by(struct account *account)
{
    account_stop(account);
    if (account->health != ACCOUNT_OFF && account->health != ACCOUNT_STANDBY)
        set_health(account, ACCOUNT_STANDBY);
}

void account_free(struct account *account)
{
    account_stop(account);
    end_tasks(account);

    str_free(&account->problem);
    arena_release(&account->arena);
    free(account);
}
