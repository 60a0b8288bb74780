/* A bot that only a binding starts has the default policy. */
#include "compiler/lint/rows.h"

void lint_default_policy(struct lint *lint)
{
    AUTO(map_release) struct map seen = {0};
    ROWS_EACH_SOUND (row, lint) {
        struct topology_channel *channel = row_channel(lint, row);
        if (channel->node || !channel->profile->api_root || map_get(&seen, channel->name))
            continue;
        map_put(&seen, channel->name, channel);
        struct ast *name = row_field(row, ROW_CHANNEL);
        lint_report(lint, name,
                    "'channels' has no policy for %s, so its bot asks direct senders to pair and "
                    "hears no room",
                    lint_quote(lint, name));
    }
}
