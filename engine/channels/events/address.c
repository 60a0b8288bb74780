#include "engine/channels/events/address.h"

#include <ctype.h>

enum { ID_MAX_BYTES = 32 };

struct chat_address chat_address_read(struct str text)
{
    bool is_user = !str_consume(&text, STR("channel:")) && str_consume(&text, STR("user:"));
    size_t len = 0;
    while (len < text.len && len < ID_MAX_BYTES && isalnum((unsigned char)text.ptr[len]))
        len++;
    return (struct chat_address){len == text.len ? text : STR(""), is_user};
}

static bool has_origin(struct str url, struct str origin)
{
    return str_consume(&url, origin) && str_starts_with(url, STR("/"));
}

bool url_is_on(const struct account *account, struct str url, struct str origin)
{
    struct str root = account->settings.api_root;
    const char *authority = strstr(root.ptr, "//");
    const char *path = authority ? strchr(authority + 2, '/') : NULL;
    return has_origin(url, origin) ||
           has_origin(url, path ? str_first(root, (size_t)(path - root.ptr)) : root);
}
