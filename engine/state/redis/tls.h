/* TLS to Redis, where hiredis has it. The server's certificate must be trusted by the system, or
 * through SSL_CERT_FILE or SSL_CERT_DIR, and must name the host. */
#ifndef OCL_STATE_REDIS_TLS_H
#define OCL_STATE_REDIS_TLS_H

#include "stdlib/base/error.h"

struct redisContext;

MUST_USE bool redis_tls_check(struct error *error);
MUST_USE bool redis_tls_start(struct redisContext *connection, const char *host,
                              struct error *error);

#endif
