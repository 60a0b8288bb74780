/* occ route FILE --channel NAME ..., and occ route --batch FILE */
#include "compiler/commands/route_batch.h"
#include "compiler/commands/route_explain.h"

enum {
    CHANNEL,
    ACCOUNT,
    PEER,
    PEER_NAME,
    PARENT,
    PARENT_NAME,
    GUILD,
    TEAM,
    TEAM_NAME,
    ROLE,
    SENDER,
    MENTIONED,
    PAIRED,
    BATCH,
};

static const struct command_option options[] = {
    [CHANNEL] = {"channel", "NAME", "such as telegram, discord, slack or webchat", 0},
    [ACCOUNT] = {"account", "ID", "the bot's account on that channel", 0},
    [PEER] = {"peer", "KIND:ID", "the chat; KIND is direct, group or channel", 0},
    [PEER_NAME] = {"peer-name", "NAME", "the room's name", 0},
    [PARENT] = {"parent", "KIND:ID", "the room that a thread is in", 0},
    [PARENT_NAME] = {"parent-name", "NAME", "that room's name", 0},
    [GUILD] = {"guild", "ID", "the Discord server", 0},
    [TEAM] = {"team", "ID", "the Slack workspace", 0},
    [TEAM_NAME] = {"team-name", "NAME", "that workspace's subdomain", 0},
    [ROLE] = {"role", "ID", "a role of the sender; may be repeated", 0},
    [SENDER] = {"sender", "ID", "also say whether this sender is admitted", 0},
    [MENTIONED] = {"mentioned", NULL, "the message mentions the bot", 0},
    [PAIRED] = {"paired", NULL, "the sender has been paired", 0},
    [BATCH] = {"batch", NULL, "answer JSON Lines from standard input instead", 0},
    {0},
};

static struct str text_of(const struct invocation *invocation, unsigned option)
{
    return str_from(command_value(invocation, option));
}

static bool read_peer(const struct invocation *invocation, unsigned option, unsigned name_option,
                      struct peer *peer, struct error *error)
{
    struct str kind;
    if (!command_value(invocation, option))
        return !command_value(invocation, name_option) ||
               error_set(error, "--%s needs --%s", options[name_option].name, options[option].name);
    bool has_id = str_cut(text_of(invocation, option), ':', &kind, &peer->id);
    peer->kind = route_peer_kind(kind);
    peer->name = text_of(invocation, name_option);
    str_consume(&peer->name, STR("#"));
    return (has_id && peer->kind != PEER_NONE) ||
           error_set(error, "--%s is direct:ID, group:ID or channel:ID", options[option].name);
}

static bool read_input(const struct invocation *invocation, struct route_input *input,
                       struct error *error)
{
    *input = (struct route_input){
        .channel = text_of(invocation, CHANNEL),
        .account = text_of(invocation, ACCOUNT),
        .guild_id = text_of(invocation, GUILD),
        .team_id = text_of(invocation, TEAM),
        .team_name = text_of(invocation, TEAM_NAME),
        .roles = invocation->values[ROLE],
    };
    if (!command_value(invocation, CHANNEL))
        return error_set(error, "give --channel, or --batch");
    if (command_value(invocation, SENDER))
        input->peer = (struct peer){.kind = PEER_DIRECT, .id = text_of(invocation, SENDER)};
    return read_peer(invocation, PEER, PEER_NAME, &input->peer, error) &&
           read_peer(invocation, PARENT, PARENT_NAME, &input->parent, error) &&
           route_input_check(input, error);
}

static bool check_batch(const struct invocation *invocation, struct error *error)
{
    for (unsigned option = 0; option < BATCH; option++) {
        if (command_value(invocation, option))
            return error_set(error, "--batch does not go with --%s", options[option].name);
    }
    return strcmp(invocation->files[0], "-") != 0 ||
           error_set(error, "--batch reads messages from standard input, so FILE cannot be '-'");
}

static enum exit_status run(const struct invocation *invocation)
{
    struct error error;
    struct route_input input = {0};
    bool is_batch = command_value(invocation, BATCH);
    if (!(is_batch ? check_batch(invocation, &error) : read_input(invocation, &input, &error)))
        return command_misused(invocation->command, "%s", error.message);

    AUTO(unit_release) struct unit unit = {0};
    enum exit_status status = unit_open(&unit, invocation);
    if (status != EXIT_FINE)
        return status;
    if (is_batch)
        return route_batch(unit.artifact);

    struct sender sender = {
        .id = text_of(invocation, SENDER),
        .mentioned = command_value(invocation, MENTIONED),
        .paired = command_value(invocation, PAIRED),
    };
    AUTO(buf_release) struct buf out = {0};
    route_explain(&unit, &input, command_value(invocation, SENDER) ? &sender : NULL, &out);
    command_print(buf_str(&out));
    return EXIT_FINE;
}

const struct command command_route = {
    .name = "route",
    .usage = "route FILE --channel NAME ...",
    .summary = "Say who answers a message, and why",
    .options = options,
    .takes_target = true,
    .least_files = 1,
    .most_files = 1,
    .run = run,
};
