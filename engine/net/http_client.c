#include "engine/net/http_client.h"

#include "engine/net/http_pool.h"
#include "engine/os/clock.h"
#include "stdlib/base/buf.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>

enum { CONNECT_TIMEOUT_MS = 10000, DOUBTFUL_SILENCE_MS = 1000, LONGEST_WAIT_MS = 86400000 };

struct http_client {
    struct event_base *loop;
    struct http_pool *pool; /* the one that takes new calls; made on first use */
};

struct http_call {
    struct http_client *client;
    struct http_pool *pool; /* NULL if it failed before it started */
    CURL *easy;
    struct curl_slist *headers;
    struct http_spec spec;
    struct buf body;
    struct timer silence;
    int64_t heard_ms; /* when the body last grew; 0 before that */
    bool sent;
    const char *failure; /* our own reason for ending it */
    bool lasting;        /* of that reason */
};

bool http_call_is_sent(const struct http_call *call)
{
    return call->sent;
}

/* A connection can die without a reset, and libcurl would go on giving calls to one that speaks
 * HTTP/2. It cannot be told to shun a single connection, so later calls get a new pool. That also
 * spares them the idle connections, which have probably died too. Calls under way go on. */
static void shun_connection(const struct http_call *call)
{
    struct http_client *client = call->client;
    if (call->sent && call->pool == client->pool) {
        http_pool_leave(client->pool);
        client->pool = NULL;
    }
}

static void free_call(struct http_call *call)
{
    if (call->pool)
        http_pool_remove(call->pool, call->easy);
    curl_easy_cleanup(call->easy);
    curl_slist_free_all(call->headers);
    timer_release(&call->silence);
    buf_release(&call->body);
    free(call);
}

void http_call_cancel(struct http_call *call)
{
    if (!call)
        return;
    /* Its caller's deadline may always come before its own. */
    if (clock_steady_ms() - call->heard_ms >= DOUBTFUL_SILENCE_MS)
        shun_connection(call);
    free_call(call);
}

static long status_of(struct http_call *call)
{
    long status = 0;
    curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/* A failed handshake is not among them, since a server that is going down causes that too. */
static bool is_lasting(CURLcode code)
{
    switch (code) {
    case CURLE_BAD_CONTENT_ENCODING:
    case CURLE_BAD_FUNCTION_ARGUMENT:
    case CURLE_NOT_BUILT_IN:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CIPHER:
    case CURLE_SSL_CLIENTCERT:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
        return true;
    default:
        return false;
    }
}

static void finish(void *context, CURLcode code)
{
    struct http_call *call = context;
    struct http_result result = {
        .status = status_of(call),
        .failure = call->failure || code == CURLE_OK ? call->failure : curl_easy_strerror(code),
        .timed_out = !call->failure && code == CURLE_OPERATION_TIMEDOUT,
        .lasting = call->failure ? call->lasting : is_lasting(code),
        .sent = call->sent,
        .body = buf_str(&call->body),
    };
    bool kept = call->spec.connect_only && !result.failure;
    timer_stop(&call->silence);
    if (result.timed_out)
        shun_connection(call);
    call->spec.on_done(call->spec.context, call, &result);
    if (!kept)
        free_call(call);
}

static void on_silence(void *call)
{
    finish(call, CURLE_OPERATION_TIMEDOUT);
}

struct http_client *http_client_new(struct event_base *loop)
{
    struct http_client *client = NEW(struct http_client);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    client->loop = loop;
    return client;
}

void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    http_pool_leave(client->pool);
    curl_global_cleanup();
    free(client);
}

static void fail_for_good(struct http_call *call, const char *reason)
{
    call->failure = reason;
    call->lasting = true;
}

static size_t on_body(const char *data, UNUSED size_t one, size_t size, void *context)
{
    struct http_call *call = context;
    struct str bytes = {data, size};
    call->heard_ms = clock_steady_ms();
    timer_start(&call->silence, call->spec.silence_ms);
    if (call->spec.on_data && status_of(call) / 100 == 2)
        return call->spec.on_data(call->spec.context, call, bytes) ? size : 0;
    size_t room = call->spec.max_body - call->body.len;
    buf_add(&call->body, str_first(bytes, room));
    if (size > room)
        fail_for_good(call, "the answer is too large");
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
            fail_for_good(call, "a header holds a line break");
    }
    if (!is_one_line(spec->url))
        fail_for_good(call, "the URL holds a line break");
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

/* A bare connection may last for weeks, and would keep a shunned pool's connections open. */
static void join_pool(struct http_call *call)
{
    struct http_client *client = call->client;
    struct http_pool *own = NULL;
    struct http_pool **pool = call->spec.connect_only ? &own : &client->pool;
    if (!*pool)
        *pool = http_pool_new(client->loop, finish);
    call->pool = *pool;
    http_pool_add(call->pool, call->easy);
    http_pool_leave(own);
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
        join_pool(call);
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
