#include "engine/text/base64.h"

#include "stdlib/base/alloc.h"

#include <openssl/evp.h>

void base64_encode(struct buf *out, struct str bytes)
{
    unsigned char *room = (unsigned char *)buf_reserve(out, (bytes.len + 2) / 3 * 4 + 1);
    int length = EVP_EncodeBlock(room, (const unsigned char *)str_ptr(bytes), (int)bytes.len);
    buf_advance(out, (size_t)length);
}

struct str base64_text(struct arena *arena, struct str bytes)
{
    AUTO(buf_release) struct buf text = {0};
    base64_encode(&text, bytes);
    return arena_copy(arena, buf_str(&text));
}

bool base64_decode(struct buf *out, struct str text)
{
    unsigned char *room = (unsigned char *)buf_reserve(out, text.len);
    int length = 0;
    int last = 0;
    EVP_ENCODE_CTX *decoder = allocated(EVP_ENCODE_CTX_new());
    EVP_DecodeInit(decoder);
    bool valid = EVP_DecodeUpdate(decoder, room, &length, (const unsigned char *)str_ptr(text),
                                  (int)text.len) >= 0 &&
                 EVP_DecodeFinal(decoder, room + length, &last) == 1;
    EVP_ENCODE_CTX_free(decoder);
    buf_advance(out, valid ? (size_t)length + (size_t)last : 0);
    return valid;
}
