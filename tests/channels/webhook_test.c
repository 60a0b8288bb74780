/* An adapter's webhook is given any method, and can read the query. */
#include "tests/unit/unit.h"

#include "engine/gateway/delivery/accounts.h"
#include "engine/net/http_server.h"

/* A handshake such as WhatsApp's. */
static bool take_handshake(UNUSED struct account *account, struct http_request *http)
{
    if (!str_is(http_query(http, "hub.verify_token"), "a secret"))
        return false;
    http_answer(
        http, 200, "text/plain",
        ARENA_CONCAT(&http->arena, http->method, STR(" "), http_query(http, "hub.challenge")));
    return true;
}

static void on_headers(UNUSED void *accounts, UNUSED struct http_request *http)
{
}

static void on_request(void *accounts, struct http_request *http)
{
    accounts_take_webhook(accounts, http);
}

struct asking {
    struct arena *arena;
    struct str answer;
};

static void on_done(void *context, UNUSED struct http_call *call, const struct http_result *result)
{
    struct asking *asking = context;
    asking->answer = arena_printf(asking->arena, "%ld %.*s", result->status, STR_ARG(result->body));
}

/* Gives the answer's status and body. */
static struct str ask(struct arena *arena, const char *method, const char *query)
{
    static const struct channel channel = {.name = "handshake", .take_webhook = take_handshake};
    static const struct limits limits = {.connections = 1, .request_timeout_ms = 10000};
    struct runtime runtime = {.loop = loop_new()};
    struct account account = {.channel = &channel, .webhook_path = STR("/hook"), .receiving = true};
    struct accounts accounts = {.runtime = &runtime};
    *VEC_PUSH(arena, &accounts.all) = &account;

    struct error error;
    struct http_server *server =
        http_server_open(runtime.loop, &(struct listen_address){.host = "127.0.0.1"}, &limits,
                         &(struct http_server_hooks){on_headers, on_request, &accounts}, &error);
    assert_non_null(server);
    struct http_client *client = http_client_new(runtime.loop);
    struct asking asking = {.arena = arena};
    struct str url =
        arena_printf(arena, "http://%s/hook?%s", http_server_address(server, arena).ptr, query);
    http_call_start(client, &(struct http_spec){.method = method,
                                                .url = url,
                                                .silence_ms = 10000,
                                                .max_body = KIB,
                                                .on_done = on_done,
                                                .context = &asking});
    while (!asking.answer.len)
        event_base_loop(runtime.loop, EVLOOP_ONCE);
    http_client_free(client);
    http_server_close(server);
    event_base_free(runtime.loop);
    return asking.answer;
}

static void the_method_and_the_decoded_query_reach_the_adapter(UNUSED void **state)
{
    AUTO(arena_release) struct arena arena = {0};
    assert_str(ask(&arena, "GET", "hub.verify_token=a+secret&hub.challenge=1%262"), "200 GET 1&2");
    assert_str(ask(&arena, "DELETE", "hub.challenge&hub.verify_token=a%20secret"), "200 DELETE ");
}

static void a_value_is_read_whole_or_as_empty(UNUSED void **state)
{
    AUTO(arena_release) struct arena arena = {0};
    assert_str(str_first(ask(&arena, "GET", "hub.verify_token=a+secret%00more"), 3), "401");
    assert_str(str_first(ask(&arena, "GET", "hub.challenge=1"), 3), "401");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_method_and_the_decoded_query_reach_the_adapter),
        cmocka_unit_test(a_value_is_read_whole_or_as_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
