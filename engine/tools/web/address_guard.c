#include "engine/tools/web/address_guard.h"

#include "stdlib/base/unicode.h"

/* From IANA's registries of special-purpose addresses. Of IPv6, only 2000::/3 is public at all. */
static const char *const special_ranges[] = {
    "0.0.0.0/8",       /* this host */
    "10.0.0.0/8",      /* private */
    "100.64.0.0/10",   /* carriers and overlay networks */
    "127.0.0.0/8",     /* loopback */
    "168.63.129.16",   /* not IANA's: Azure's host agent */
    "169.254.0.0/16",  /* link-local */
    "172.16.0.0/12",   /* private */
    "192.0.0.0/24",    /* protocol assignments */
    "192.0.2.0/24",    /* documentation */
    "192.88.99.0/24",  /* 6to4 relays */
    "192.168.0.0/16",  /* private */
    "198.18.0.0/15",   /* benchmarks */
    "198.51.100.0/24", /* documentation */
    "203.0.113.0/24",  /* documentation */
    "224.0.0.0/3",     /* multicast, reserved and broadcast */
    "2001::/23",       /* protocol assignments, Teredo among them */
    "2001:db8::/32",   /* documentation */
    "2002::/16",       /* 6to4 */
    "3fff::/20",       /* documentation */
};

bool address_guard_is_public(const struct in6_addr *address)
{
    struct in6_addr real = *address;
    /* Behind NAT64 every IPv4 site has such an address, so it counts as the one that it carries. */
    if (address_in_range(&real, STR("64:ff9b::/96"))) {
        real = (struct in6_addr){.s6_addr = {[10] = 0xff, [11] = 0xff}};
        real.s6_addr32[3] = address->s6_addr32[3];
    }
    for (size_t i = 0; i < COUNT_OF(special_ranges); i++) {
        if (address_in_range(&real, str_from(special_ranges[i])))
            return false;
    }
    return IN6_IS_ADDR_V4MAPPED(&real) || address_in_range(&real, STR("2000::/3"));
}

/* Removes the port from an entry and returns it. An IPv6 address has one only after brackets. */
static struct str take_port(struct str *entry)
{
    struct str host;
    struct str port;
    if (str_consume(entry, STR("["))) {
        str_cut(*entry, ']', entry, &port);
        return str_skip(port, 1);
    }
    if (!str_cut(*entry, ':', &host, &port) || str_contains(port, STR(":")))
        return STR("");
    *entry = host;
    return port;
}

static bool admits(struct str entry, const struct web_target *destination)
{
    struct str port = take_port(&entry);
    if (port.len && !str_eq(port, destination->port))
        return false;
    if (str_ends_with(entry, STR(".")))
        entry.len--;
    if (str_starts_with(entry, STR("*.")))
        return str_ends_with(destination->host, str_skip(entry, 1));
    return str_eq(entry, destination->host) || address_in_range(&destination->address, entry);
}

bool address_guard_permits(const struct strs *allowed, const struct web_target *destination)
{
    AUTO(arena_release) struct arena arena = {0};
    VEC_EACH (entry, allowed) {
        if (admits(unicode_fold(&arena, *entry), destination))
            return true;
    }
    return address_guard_is_public(&destination->address);
}
