#include "compiler/commands/command.h"

#include "stdlib/base/json_writer.h"
#include "stdlib/prelude/schema/schema.h"

static enum exit_status run(UNUSED const struct invocation *invocation)
{
    AUTO(buf_release) struct buf out = {0};
    json_indent(&out, str_from(schema_json));
    buf_add_char(&out, '\n');
    command_print(buf_str(&out));
    return EXIT_FINE;
}

const struct command command_schema = {
    .name = "schema",
    .usage = "schema",
    .summary = "Print the config's JSON Schema, with the engine's extensions, for editors",
    .run = run,
};
