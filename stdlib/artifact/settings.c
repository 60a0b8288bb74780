#include "stdlib/artifact/settings.h"

RECORD(channel_option, FIELD(channel_option, name), FIELD(channel_option, value));
RECORD(channel_account, FIELD(channel_account, channel), FIELD(channel_account, account),
       FIELD_LIST(channel_account, tokens, named_secret),
       FIELD_RECORD(channel_account, api_root, guarded_url),
       FIELD_LIST(channel_account, options, channel_option));
RECORD(settings, FIELD(settings, listen_host), FIELD(settings, listen_port), FIELD(settings, token),
       FIELD(settings, bridge_token), FIELD(settings, webchat_public),
       FIELD(settings, trusted_proxies), FIELD_RECORD(settings, limits, limits),
       FIELD_LIST(settings, accounts, channel_account), FIELD(settings, scheduled_agents),
       FIELD_RECORD(settings, team, team), FIELD_LIST(settings, resets, reset_rule),
       FIELD_RECORD(settings, cluster_redis, guarded_url), FIELD(settings, cluster_prefix),
       FIELD_LIST(settings, secrets, secret_ref), FIELD_RECORD(settings, send_policy, send_policy),
       FIELD(settings, has_secrets_file), FIELD(settings, config_files));
