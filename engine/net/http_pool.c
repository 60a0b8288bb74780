#include "engine/net/http_pool.h"

#include "stdlib/base/alloc.h"
#include "stdlib/base/macros.h"

#include <stdlib.h>

enum { IDLE_CONNECTIONS = 256 };

struct http_pool {
    struct event_base *loop;
    CURLM *multi;
    http_pool_ended *ended;
    struct timer timer;
    size_t users;
};

void http_pool_leave(struct http_pool *pool)
{
    if (!pool || --pool->users)
        return;
    curl_multi_cleanup(pool->multi);
    timer_release(&pool->timer);
    free(pool);
}

void http_pool_add(struct http_pool *pool, CURL *easy)
{
    pool->users++;
    curl_multi_add_handle(pool->multi, easy);
}

void http_pool_remove(struct http_pool *pool, CURL *easy)
{
    curl_multi_remove_handle(pool->multi, easy);
    http_pool_leave(pool);
}

static void drive(struct http_pool *pool, curl_socket_t socket, int events)
{
    int count = 0;
    pool->users++; /* the last transfer may leave meanwhile */
    curl_multi_socket_action(pool->multi, socket, events, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(pool->multi, &count));) {
        char *transfer = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        pool->ended(transfer, message->data.result);
    }
    http_pool_leave(pool);
}

static void on_socket_ready(int fd, short what, void *pool)
{
    drive(pool, fd,
          (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_curl_timeout(void *pool)
{
    drive(pool, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(UNUSED CURL *easy, curl_socket_t socket, int wanted, void *context,
                        void *watch)
{
    struct http_pool *pool = context;
    if (watch)
        event_free(watch);
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    watch =
        allocated(event_new(pool->loop, socket, (short)(what | EV_PERSIST), on_socket_ready, pool));
    event_add(watch, NULL);
    curl_multi_assign(pool->multi, socket, watch);
    return 0;
}

static int set_timer(UNUSED CURLM *multi, long delay_ms, void *context)
{
    struct http_pool *pool = context;
    if (delay_ms < 0)
        timer_stop(&pool->timer);
    else
        timer_start(&pool->timer, delay_ms);
    return 0;
}

struct http_pool *http_pool_new(struct event_base *loop, http_pool_ended *ended)
{
    struct http_pool *pool = NEW(struct http_pool);
    *pool = (struct http_pool){loop, allocated(curl_multi_init()), ended, .users = 1};
    timer_init(&pool->timer, loop, on_curl_timeout, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_MAXCONNECTS, (long)IDLE_CONNECTIONS);
    return pool;
}
