#include "stdlib/artifact/access.h"

const char *const access_policy_names[] = {"", "pairing", "allowlist", "open", "disabled", NULL};

static const char *const mention_names[] = {"", "optional", "required", NULL};
static const char *const layout_names[] = {"rooms", "guilds", "teams", NULL};

RECORD(access_rule, FIELD(access_rule, disabled),
       FIELD_ENUM(access_rule, policy, access_policy_names),
       FIELD_ENUM(access_rule, mention, mention_names), FIELD(access_rule, senders),
       FIELD(access_rule, roles), FIELD(access_rule, tools), FIELD(access_rule, prompt),
       FIELD(access_rule, places), FIELD(access_rule, only_these_places));
RECORD(access_account, FIELD(access_account, disabled), FIELD(access_account, implied),
       FIELD_ENUM(access_account, layout, layout_names),
       FIELD_RECORD(access_account, direct, access_rule),
       FIELD_RECORD(access_account, rooms, access_rule), FIELD(access_account, checks_room_senders),
       FIELD(access_account, room_senders), FIELD(access_account, has_group_chats),
       FIELD(access_account, group_chats));
RECORD(tool_set, FIELD(tool_set, withheld));
RECORD(access, FIELD_LIST(access, accounts, access_account), FIELD_LIST(access, rules, access_rule),
       FIELD_LIST(access, tool_sets, tool_set), FIELD(access, agent_tools));
