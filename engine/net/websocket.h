/* A WebSocket client for text messages. libcurl makes the connection, so that certificates and
 * proxies are treated as they are for HTTP, and wslay frames it. Nothing blocks. */
#ifndef OCL_NET_WEBSOCKET_H
#define OCL_NET_WEBSOCKET_H

#include "engine/net/http_client.h"

struct websocket;

enum { WEBSOCKET_NORMAL_CLOSE = 1000 };

struct websocket_spec {
    struct str url; /* ws or wss */
    struct str proxy;
    size_t max_message;
    uint32_t greeting_ms; /* from now until websocket_greeted() */

    /* Both are called from the loop. on_message may send on any socket, or close it. */
    void (*on_message)(void *context, struct websocket *socket, struct str text);
    /* The socket is freed afterwards. code is the one that the server closed with, or 0. reason is
     * static text, so never a URL. */
    void (*on_end)(void *context, struct websocket *socket, unsigned code, const char *reason);
    void *context;
};

struct websocket *websocket_open(struct event_base *loop, struct http_client *client,
                                 const struct websocket_spec *spec);

/* Says that the server has shown itself to work. From now on the socket pings a quiet server, and
 * ends after silence_ms without a byte; with 0 it does neither. */
void websocket_greeted(struct websocket *socket, uint32_t silence_ms);

/* Only once a message has come. Copies the text. A failure shows later, through on_end. */
void websocket_send(struct websocket *socket, struct str text);

/* Sends what it can without waiting, and frees the socket without calling back. Accepts NULL. */
void websocket_close(struct websocket *socket, unsigned code);

#endif
