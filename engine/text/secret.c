#include "engine/text/secret.h"

#include <openssl/crypto.h>

bool secret_matches(struct str given, struct str secret)
{
    return secret.len && given.len == secret.len &&
           CRYPTO_memcmp(given.ptr, secret.ptr, secret.len) == 0;
}
