#include "stdlib/prelude/schema/key_names.h"

#include "stdlib/base/macros.h"

/* In each list, a leading '*' stands for any start. Letter case is ignored. */
static const char *const secret_keys[] = {
    "*token",       "*secret",      "*password",   "*passphrase",   "*apiKey",
    "*api_key",     "*api-key",     "*privateKey", "*secretKey",    "*accessKey",
    "*credential",  "*credentials", "*cookie",     "authorization", "headers",
    "extraHeaders", "env",          "vars",        "code",
};

static const char *const id_keys[] = {
    "*id",     "*ids",  "*allowFrom", "*approvers", "account", "channels",
    "members", "roles", "server",     "to",         "users",   "defaultTo",
};

static bool listed(const char *const *names, size_t count, struct str key)
{
    for (size_t i = 0; i < count; i++) {
        struct str name = str_from(names[i]);
        bool is_suffix = str_consume(&name, STR("*")) && name.len < key.len;
        if (str_eq_ascii_nocase(is_suffix ? str_skip(key, key.len - name.len) : key, name))
            return true;
    }
    return false;
}

bool key_name_is_secret(struct str key)
{
    return listed(secret_keys, COUNT_OF(secret_keys), key);
}

bool key_name_is_id(struct str key)
{
    return listed(id_keys, COUNT_OF(id_keys), key);
}
