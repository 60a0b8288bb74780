/* Where a request goes. A chat id may come from a model, and a file's address from any sender, so
 * both are checked. */
#ifndef OCL_CHANNELS_EVENTS_ADDRESS_H
#define OCL_CHANNELS_EVENTS_ADDRESS_H

#include "engine/channels/account.h"

struct chat_address {
    struct str id; /* only letters and digits; empty if the text is no address */
    bool is_user;
};

/* Reads "ID", "channel:ID" or "user:ID". */
struct chat_address chat_address_read(struct str text);

/* Whether a URL is on this origin, such as "https://example.com", or on that of the account's API.
 */
bool url_is_on(const struct account *account, struct str url, struct str origin);

#endif
