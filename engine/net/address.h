/* IP addresses. IPv4 is held in its IPv6-mapped form, so one comparison serves both. */
#ifndef OCL_NET_ADDRESS_H
#define OCL_NET_ADDRESS_H

#include "stdlib/base/arena.h"

#include <netinet/in.h>

/* Any other family gives the unspecified address. */
struct in6_addr address_from_socket(const struct sockaddr *socket);
MUST_USE bool address_parse(struct str text, struct in6_addr *address);
struct str address_text(struct arena *arena, const struct in6_addr *address);

/* The bytes that tell one customer from another, who under IPv6 has a whole /64. Borrows them. */
struct str address_customer(const struct in6_addr *address);

/* range is an address, with or without "/prefix". One that does not parse holds nothing. */
bool address_in_range(const struct in6_addr *address, struct str range);

#endif
