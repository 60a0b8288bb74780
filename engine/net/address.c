#include "engine/net/address.h"

#include <arpa/inet.h>

enum { MAPPED_PREFIX_BYTES = 12, NETWORK_BYTES = 8 };

static struct in6_addr map_v4(const struct in_addr *v4)
{
    struct in6_addr address = {0};
    address.s6_addr[10] = address.s6_addr[11] = 0xff;
    memcpy(&address.s6_addr[MAPPED_PREFIX_BYTES], v4, sizeof *v4);
    return address;
}

struct in6_addr address_from_socket(const struct sockaddr *socket)
{
    if (socket->sa_family == AF_INET)
        return map_v4(&((const struct sockaddr_in *)socket)->sin_addr);
    return socket->sa_family == AF_INET6 ? ((const struct sockaddr_in6 *)socket)->sin6_addr
                                         : in6addr_any;
}

bool address_parse(struct str text, struct in6_addr *address)
{
    AUTO(str_free) struct str terminated = str_clone(text);
    struct in_addr v4;
    if (inet_pton(AF_INET, terminated.ptr, &v4) != 1)
        return inet_pton(AF_INET6, terminated.ptr, address) == 1;
    *address = map_v4(&v4);
    return true;
}

struct str address_text(struct arena *arena, const struct in6_addr *address)
{
    char text[INET6_ADDRSTRLEN];
    bool v4 = IN6_IS_ADDR_V4MAPPED(address);
    inet_ntop(v4 ? AF_INET : AF_INET6, &address->s6_addr[v4 ? MAPPED_PREFIX_BYTES : 0], text,
              sizeof text);
    return arena_copy(arena, str_from(text));
}

struct str address_customer(const struct in6_addr *address)
{
    return (struct str){(const char *)address,
                        IN6_IS_ADDR_V4MAPPED(address) ? sizeof *address : NETWORK_BYTES};
}

bool address_in_range(const struct in6_addr *address, struct str range)
{
    struct str prefix;
    struct in6_addr base;
    bool has_prefix = str_cut(range, '/', &range, &prefix);
    uint64_t width = str_contains(range, STR(":")) ? 128 : 32;
    uint64_t bits = width;
    if (!address_parse(range, &base) || (has_prefix && !str_to_uint(prefix, width, &bits)))
        return false;
    bits += 128 - width;
    size_t whole = bits / 8;
    return memcmp(address, &base, whole) == 0 &&
           (bits % 8 == 0 ||
            (address->s6_addr[whole] ^ base.s6_addr[whole]) >> (8 - bits % 8) == 0);
}
