#include "engine/state/redis/tls.h"

#ifdef HAVE_REDIS_TLS

#include "stdlib/base/alloc.h"

#include <hiredis/hiredis.h>
#include <hiredis/hiredis_ssl.h>
#include <openssl/ssl.h>

bool redis_tls_check(UNUSED struct error *error)
{
    return true;
}

/* hiredis's own contexts do not check the name in a certificate. */
bool redis_tls_start(struct redisContext *connection, const char *host, struct error *error)
{
    SSL_CTX *settings = allocated(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_min_proto_version(settings, TLS1_2_VERSION);
    SSL_CTX_set_verify(settings, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_default_verify_paths(settings);
    SSL *session = allocated(SSL_new(settings));
    SSL_CTX_free(settings);
    if (SSL_set1_host(session, host) && SSL_set_tlsext_host_name(session, host) &&
        redisInitiateSSL(connection, session) == REDIS_OK)
        return true;
    SSL_free(session);
    return error_set(error, "TLS failed: %s", connection->errstr);
}

#else

bool redis_tls_check(struct error *error)
{
    return error_set(error, "rediss:// needs a build against a hiredis that has TLS "
                            "(./configure --with-redis-tls); nothing is sent without it");
}

bool redis_tls_start(UNUSED struct redisContext *connection, UNUSED const char *host,
                     struct error *error)
{
    return redis_tls_check(error);
}

#endif
