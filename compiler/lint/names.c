#include "compiler/lint/names.h"

#include "compiler/validate/validate.h"
#include "stdlib/prelude/schema/known.h"

static const struct schema_node *channels_schema(void)
{
    return &schema_nodes[validate_find_member(&schema_nodes[schema_root], STR("channels"))->node];
}

bool names_is_channel(struct str name)
{
    return channel_profile_of(name)->served_by_gateway ||
           (channel_has_policy(name) && validate_find_member(channels_schema(), name));
}

bool names_has_known_policy(const struct lint *lint, const struct topology_channel *channel)
{
    return lint->for_engine || names_is_channel(channel->name);
}

void names_consider_channels(struct suggestion *suggestion)
{
    SCHEMA_EACH (member, schema_entries, channels_schema()->members) {
        if (names_is_channel(schema_str(member->name)))
            suggest_consider(suggestion, schema_str(member->name));
    }
}

void names_consider(struct suggestion *suggestion, const char *words)
{
    for (struct str rest = str_from(words), word; rest.len; suggest_consider(suggestion, word))
        str_cut(rest, '|', &word, &rest);
}

bool names_are_open(struct lint *lint)
{
    LINT_EACH (plugin, lint, "plugins.entries|allow.* plugins.load.paths.* plugins.slots.*") {
        struct str id = ast_is(plugin, AST_STRING) ? ast_str(plugin) : ast_key(plugin);
        if (!names_is_channel(id) &&
            !paths_lists(STR(KNOWN_PROVIDERS "|" KNOWN_SEARCH_PROVIDERS "|" KNOWN_TOOLS
                                             "|browser|memory-core|none"),
                         id))
            return true;
    }
    return false;
}
