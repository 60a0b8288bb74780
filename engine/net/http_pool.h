/* libcurl's multi handle on the loop: transfers, and the connections that they share. It is freed,
 * and its connections are closed, once its maker and every transfer have left it. */
#ifndef OCL_NET_HTTP_POOL_H
#define OCL_NET_HTTP_POOL_H

#include "engine/os/loop.h"

#include <curl/curl.h>

struct http_pool;

/* Called from the loop, with the transfer's CURLOPT_PRIVATE. */
typedef void http_pool_ended(void *transfer, CURLcode code);

struct http_pool *http_pool_new(struct event_base *loop, http_pool_ended *ended);
/* For its maker. Accepts NULL. */
void http_pool_leave(struct http_pool *pool);

void http_pool_add(struct http_pool *pool, CURL *easy);
/* Whether or not the transfer has ended. */
void http_pool_remove(struct http_pool *pool, CURL *easy);

#endif
