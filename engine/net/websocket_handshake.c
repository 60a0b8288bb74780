#include "engine/net/websocket_handshake.h"

#include "engine/text/base64.h"
#include "stdlib/base/random.h"
#include "stdlib/base/unicode.h"

#include <curl/curl.h>
#include <openssl/sha.h>

/* RFC 6455, section 1.3. */
#define ACCEPT_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

enum { KEY_BYTES = 16 };

static struct str base64(struct arena *arena, const unsigned char *bytes, size_t count)
{
    AUTO(buf_release) struct buf text = {0};
    base64_encode(&text, (struct str){(const char *)bytes, count});
    return arena_copy(arena, buf_str(&text));
}

/* Empty if the URL lacks it. */
static struct str url_part(struct arena *arena, CURLU *url, CURLUPart which)
{
    char *part = NULL;
    curl_url_get(url, which, &part, 0);
    struct str copy = arena_copy(arena, str_from(part));
    curl_free(part);
    return copy;
}

struct str websocket_handshake_write(struct buf *out, struct str address, struct arena *arena)
{
    unsigned char nonce[KEY_BYTES];
    unsigned char digest[SHA_DIGEST_LENGTH];
    random_bytes(nonce, sizeof nonce);
    struct str key = base64(arena, nonce, sizeof nonce);
    struct str proof = arena_printf(arena, "%s" ACCEPT_SUFFIX, key.ptr);
    SHA1((const unsigned char *)proof.ptr, proof.len, digest);

    CURLU *url = allocated(curl_url());
    curl_url_set(url, CURLUPART_URL, address.ptr, 0);
    struct str query = url_part(arena, url, CURLUPART_QUERY);
    struct str port = url_part(arena, url, CURLUPART_PORT);
    buf_printf(out,
               "GET %s%s%s HTTP/1.1\r\nHost: %s%s%s\r\nUser-Agent: ocl-engine/" PACKAGE_VERSION
               "\r\n"
               "Connection: Upgrade\r\nUpgrade: websocket\r\n"
               "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n",
               url_part(arena, url, CURLUPART_PATH).ptr, query.len ? "?" : "", query.ptr,
               url_part(arena, url, CURLUPART_HOST).ptr, port.len ? ":" : "", port.ptr, key.ptr);
    curl_url_cleanup(url);
    return base64(arena, digest, sizeof digest);
}

/* The value of a header, or empty. */
static struct str find_header(struct str head, struct str wanted)
{
    for (struct str line; head.len;) {
        struct str name;
        str_cut(head, '\n', &line, &head);
        if (str_cut(line, ':', &name, &line) && str_eq_ascii_nocase(name, wanted))
            return unicode_trim(line);
    }
    return STR("");
}

bool websocket_handshake_accepted(struct str head, struct str accept, struct arena *arena)
{
    struct str connection = unicode_fold(arena, find_header(head, STR("Connection")));
    return str_starts_with(head, STR("HTTP/1.1 101")) && str_contains(connection, STR("upgrade")) &&
           str_eq_ascii_nocase(find_header(head, STR("Upgrade")), STR("websocket")) &&
           str_eq(find_header(head, STR("Sec-WebSocket-Accept")), accept) &&
           !find_header(head, STR("Sec-WebSocket-Extensions")).len;
}
