#include "compiler/commands/command.h"

#include "compiler/diagnostics/report.h"
#include "stdlib/base/json_writer.h"

static enum exit_status run(const struct invocation *invocation)
{
    AUTO(config_release) struct config config = {0};
    struct error error;
    if (!config_parse(&config, invocation->files[0], &error))
        return command_fail("%s", error.message);
    report_to_stderr(&config.diags, SEVERITY_WARNING);
    if (!config.root)
        return EXIT_FINDINGS;
    AUTO(buf_release) struct buf json = {0};
    AUTO(buf_release) struct buf out = {0};
    ast_put_json(&json, config.root);
    json_indent(&out, buf_str(&json));
    buf_add_char(&out, '\n');
    command_print(buf_str(&out));
    return EXIT_FINE;
}

const struct command command_parse = {
    .name = "parse",
    .usage = "parse FILE",
    .summary = "Print one JSON5 file as plain JSON",
    .least_files = 1,
    .most_files = 1,
    .run = run,
};
