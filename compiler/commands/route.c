#include "compiler/commands/route_batch.h"
#include "compiler/pipeline.h"
static const struct command_option options[] = {
    {"batch", NULL, "answer JSON Lines from standard input", 0}, {0}};
static enum exit_status run(const struct invocation *invocation)
{
    if (!command_value(invocation, 0))
        return command_misused(invocation->command, "--batch is missing");
    AUTO(unit_release) struct unit unit = {0};
    enum exit_status status = unit_open(&unit, invocation);
    return status != EXIT_FINE ? status : route_batch(unit.artifact);
}
const struct command command_route = {
    "route", "route --batch FILE", "Say who answers messages", options, true, 1, 1, run};
