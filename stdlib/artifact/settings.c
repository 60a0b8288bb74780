#include "stdlib/artifact/settings.h"

const char *const inbound_mode_names[] = {"socket", "http", "relay", NULL};
static const char *const bot_policy_names[] = {"ignored", "heard-if-mentioned", "heard", NULL};

RECORD(channel_options, FIELD_ENUM(channel_options, inbound_mode, inbound_mode_names),
       FIELD(channel_options, webhook_path),
       FIELD_ENUM(channel_options, other_bots, bot_policy_names),
       FIELD(channel_options, links_replies), FIELD(channel_options, previews_links),
       FIELD(channel_options, previews_media));
RECORD(channel_account, FIELD(channel_account, channel), FIELD(channel_account, account),
       FIELD_LIST(channel_account, tokens, named_secret),
       FIELD_RECORD(channel_account, api_root, guarded_url),
       FIELD_RECORD(channel_account, options, channel_options));
RECORD(settings, FIELD(settings, listen_host), FIELD(settings, listen_port), FIELD(settings, token),
       FIELD(settings, bridge_token), FIELD(settings, webchat_public),
       FIELD(settings, trusted_proxies), FIELD_RECORD(settings, limits, limits),
       FIELD_LIST(settings, accounts, channel_account), FIELD(settings, scheduled_agents),
       FIELD_RECORD(settings, team, team), FIELD_LIST(settings, resets, reset_rule),
       FIELD_RECORD(settings, cluster_redis, guarded_url), FIELD(settings, cluster_prefix),
       FIELD_LIST(settings, secrets, secret_ref), FIELD_RECORD(settings, send_policy, send_policy),
       FIELD(settings, has_secrets_file), FIELD(settings, config_files));
