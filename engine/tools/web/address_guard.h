/* Which addresses a model may have the engine dial. */
#ifndef OCL_TOOLS_WEB_ADDRESS_GUARD_H
#define OCL_TOOLS_WEB_ADDRESS_GUARD_H

#include "engine/net/address.h"
#include "stdlib/base/vec.h"

struct web_target {
    struct str host; /* as url_authority() gives them */
    struct str port;
    struct in6_addr address; /* that the host has resolved to */
};

/* False for loopback, private, link-local and every other special-purpose address. */
bool address_guard_is_public(const struct in6_addr *address);

/* Whether the address is public or an entry admits it. An entry is a name, "*.name", an address or
 * a range, and may end in ":port". */
bool address_guard_permits(const struct strs *allowed, const struct web_target *destination);

#endif
