/* SHA256_Init() works without the megabyte of providers that its successor loads. */
#define OPENSSL_API_COMPAT 10101

#include "engine/text/crypto.h"

#include "stdlib/base/buf.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

struct str sha256_hex(struct arena *arena, struct str bytes)
{
    SHA256_CTX state;
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256_Init(&state);
    SHA256_Update(&state, str_ptr(bytes), bytes.len);
    SHA256_Final(digest, &state);
    AUTO(buf_release) struct buf hex = {0};
    buf_add_hex(&hex, BYTES_OF(digest));
    return arena_copy(arena, buf_str(&hex));
}

bool sha256_is_hex(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!text.ptr[i] || !strchr("0123456789abcdef", text.ptr[i]))
            return false;
    }
    return text.len == SHA256_HEX_DIGITS;
}

bool secret_matches(struct str given, struct str secret)
{
    return secret.len && given.len == secret.len &&
           CRYPTO_memcmp(given.ptr, secret.ptr, secret.len) == 0;
}
