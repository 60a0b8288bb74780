#include "engine/net/http_client.h"

#include "stdlib/base/buf.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>

enum { CONNECT_TIMEOUT_MS = 10000, IDLE_CONNECTIONS = 256, LONGEST_WAIT_MS = 86400000 };

struct http_client {
    struct event_base *loop;
    CURLM *multi;
    struct timer timer;
};

struct http_call {
    struct http_client *client;
    CURL *easy;
    struct curl_slist *headers;
    struct http_spec spec;
    struct buf body;
    struct timer silence;
    bool sent;
    const char *failure; /* our own reason for ending it */
};

bool http_call_is_sent(const struct http_call *call)
{
    return call->sent;
}

void http_call_cancel(struct http_call *call)
{
    if (!call)
        return;
    curl_multi_remove_handle(call->client->multi, call->easy);
    curl_easy_cleanup(call->easy);
    curl_slist_free_all(call->headers);
    timer_release(&call->silence);
    buf_release(&call->body);
    free(call);
}

static long status_of(struct http_call *call)
{
    long status = 0;
    curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static void finish(struct http_call *call, CURLcode code)
{
    struct http_result result = {
        .status = status_of(call),
        .failure = call->failure || code == CURLE_OK ? call->failure : curl_easy_strerror(code),
        .timed_out = !call->failure && code == CURLE_OPERATION_TIMEDOUT,
        .sent = call->sent,
        .body = buf_str(&call->body),
    };
    bool kept = call->spec.connect_only && !result.failure;
    timer_stop(&call->silence);
    call->spec.on_done(call->spec.context, call, &result);
    if (!kept)
        http_call_cancel(call);
}

static void on_silence(void *call)
{
    finish(call, CURLE_OPERATION_TIMEDOUT);
}

static void drive(struct http_client *client, curl_socket_t socket, int events)
{
    int count = 0;
    curl_multi_socket_action(client->multi, socket, events, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(client->multi, &count));) {
        char *call = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
        finish((struct http_call *)call, message->data.result);
    }
}

static void on_socket_ready(int fd, short what, void *client)
{
    drive(client, fd,
          (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_curl_timeout(void *client)
{
    drive(client, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(UNUSED CURL *easy, curl_socket_t socket, int wanted, void *context,
                        void *watch)
{
    struct http_client *client = context;
    if (watch)
        event_free(watch);
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    watch = allocated(
        event_new(client->loop, socket, (short)(what | EV_PERSIST), on_socket_ready, client));
    event_add(watch, NULL);
    curl_multi_assign(client->multi, socket, watch);
    return 0;
}

static int set_timer(UNUSED CURLM *multi, long delay_ms, void *context)
{
    struct http_client *client = context;
    if (delay_ms < 0)
        timer_stop(&client->timer);
    else
        timer_start(&client->timer, delay_ms);
    return 0;
}

struct http_client *http_client_new(struct event_base *loop)
{
    struct http_client *client = NEW(struct http_client);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    client->loop = loop;
    client->multi = allocated(curl_multi_init());
    timer_init(&client->timer, loop, on_curl_timeout, client);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)IDLE_CONNECTIONS);
    return client;
}

void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    curl_multi_cleanup(client->multi);
    timer_release(&client->timer);
    curl_global_cleanup();
    free(client);
}

static size_t on_body(const char *data, UNUSED size_t one, size_t size, void *context)
{
    struct http_call *call = context;
    struct str bytes = {data, size};
    timer_start(&call->silence, call->spec.silence_ms);
    if (call->spec.on_data && status_of(call) / 100 == 2)
        return call->spec.on_data(call->spec.context, call, bytes) ? size : 0;
    size_t room = call->spec.max_body - call->body.len;
    buf_add(&call->body, str_first(bytes, room));
    if (size > room)
        call->failure = "the answer is too large";
    return size > room ? 0 : size;
}

static int before_sending(void *context, UNUSED const char *peer, UNUSED const char *local,
                          UNUSED int peer_port, UNUSED int local_port)
{
    struct http_call *call = context;
    if (call->sent && call->spec.at_most_once)
        call->failure = "the connection closed without an answer";
    else if (call->spec.may_send && !call->spec.may_send(call->spec.context))
        call->failure = "it was called off";
    else
        call->sent = true;
    timer_start(&call->silence, call->spec.silence_ms);
    return call->failure ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static int limit_delivery(void *context, curl_socket_t socket, UNUSED curlsocktype purpose)
{
    const struct http_call *call = context;
    const uint32_t *ms = &call->spec.delivery_ms;
    return *ms && setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, ms, sizeof *ms) != 0
               ? CURL_SOCKOPT_ERROR
               : CURL_SOCKOPT_OK;
}

static void set_trust(CURL *easy)
{
    const char *file = getenv("SSL_CERT_FILE");
    const char *folder = getenv("SSL_CERT_DIR");
    if (folder)
        curl_easy_setopt(easy, CURLOPT_CAPATH, folder);
    else
        curl_easy_getinfo(easy, CURLINFO_CAPATH, &folder);
    /* A folder is read one certificate at a time; the system's bundle is parsed whole for each
     * connection, which takes four times as long. */
    if (file || folder)
        curl_easy_setopt(easy, CURLOPT_CAINFO, file);
}

/* libcurl would send a line break on, and stop at a NUL. */
static bool is_one_line(struct str text)
{
    return !str_contains(text, STR("\r")) && !str_contains(text, STR("\n")) &&
           !str_contains(text, STR("\0"));
}

static void set_request(struct http_call *call, const struct http_spec *spec)
{
    AUTO(arena_release) struct arena arena = {0};
    call->headers = allocated(curl_slist_append(NULL, "Expect:"));
    VEC_EACH (header, &spec->headers) {
        call->headers =
            allocated(curl_slist_append(call->headers, arena_copy(&arena, *header).ptr));
        if (!is_one_line(*header))
            call->failure = "a header holds a line break";
    }
    if (!is_one_line(spec->url))
        call->failure = "the URL holds a line break";
    curl_easy_setopt(call->easy, CURLOPT_URL, arena_copy(&arena, spec->url).ptr);
    curl_easy_setopt(call->easy, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(call->easy, CURLOPT_CUSTOMREQUEST, spec->method);
    if (spec->proxy.len)
        curl_easy_setopt(call->easy, CURLOPT_PROXY, arena_copy(&arena, spec->proxy).ptr);
    if (spec->body.ptr) {
        curl_easy_setopt(call->easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)spec->body.len);
        curl_easy_setopt(call->easy, CURLOPT_POSTFIELDS, spec->body.ptr);
    }
}

struct http_call *http_call_start(struct http_client *client, const struct http_spec *spec)
{
    struct http_call *call = NEW(struct http_call);
    CURL *easy = allocated(curl_easy_init());
    *call = (struct http_call){.client = client, .easy = easy, .spec = *spec};
    set_request(call, spec);
    set_trust(easy);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, call);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "ocl-engine/" PACKAGE_VERSION);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, call);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, limit_delivery);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, call);
    /* Otherwise a cancelled call blocks the loop until its name lookup returns. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, (long)spec->connect_only);
    /* Calls that start together wait to share one HTTP/2 connection. Only TLS tells at once whether
     * they can; without it, they would wait for the first call's answer. */
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT,
                     (long)(str_starts_with(spec->url, STR("https:")) && !spec->connect_only));
    if (spec->configure)
        spec->configure(spec->context, easy);

    timer_init(&call->silence, client->loop, on_silence, call);
    /* libcurl's own limit on connecting would not count the wait for another call's connection. */
    int64_t connect_ms = (int64_t)size_min(spec->silence_ms, CONNECT_TIMEOUT_MS);
    timer_start(&call->silence, call->failure ? 0 : connect_ms);
    if (!call->failure)
        curl_multi_add_handle(client->multi, easy);
    return call;
}

void http_call_set_silence(struct http_call *call, uint32_t silence_ms)
{
    call->spec.silence_ms = silence_ms;
    timer_start(&call->silence, silence_ms);
}

struct str http_call_header(struct http_call *call, const char *name)
{
    struct curl_header *header = NULL;
    bool found = curl_easy_header(call->easy, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return str_from(found ? header->value : NULL);
}

int64_t http_call_retry_after_ms(struct http_call *call)
{
    double ms = strtod(http_call_header(call, "retry-after-ms").ptr, NULL);
    if (!(ms > 0))
        ms = 1000 * strtod(http_call_header(call, "retry-after").ptr, NULL);
    if (!(ms > 0)) {
        curl_off_t seconds_to_date = 0;
        curl_easy_getinfo(call->easy, CURLINFO_RETRY_AFTER, &seconds_to_date);
        ms = 1000 * (double)seconds_to_date;
    }
    if (!(ms > 0))
        return 0;
    return ms < LONGEST_WAIT_MS ? (int64_t)ms : LONGEST_WAIT_MS;
}
