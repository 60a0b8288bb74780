/* The HTTP exchange that opens a WebSocket, which wslay leaves to its caller. */
#ifndef OCL_NET_WEBSOCKET_HANDSHAKE_H
#define OCL_NET_WEBSOCKET_HANDSHAKE_H

#include "stdlib/base/arena.h"
#include "stdlib/base/buf.h"

/* Appends the request for an http or https address, which is NUL-terminated. Returns the proof that
 * the answer must hold. */
struct str websocket_handshake_write(struct buf *out, struct str address, struct arena *arena);

/* head is the answer's status line and headers. */
bool websocket_handshake_accepted(struct str head, struct str accept, struct arena *arena);

#endif
