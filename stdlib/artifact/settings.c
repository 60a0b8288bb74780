#include "stdlib/artifact/settings.h"

RECORD(settings, FIELD(settings, listen_host), FIELD(settings, listen_port), FIELD(settings, token),
       FIELD(settings, bridge_token), FIELD(settings, webchat_public),
       FIELD(settings, trusted_proxies), FIELD_RECORD(settings, limits, limits),
       FIELD_LIST(settings, secrets, secret_ref), FIELD(settings, has_secrets_file));
