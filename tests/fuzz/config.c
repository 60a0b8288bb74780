/* Any text goes through the whole compiler. Its reports are well formed, and whatever it emits, the
 * verifier accepts. */
#include "tests/fuzz/fuzz.h"

#include "compiler/diagnostics/report.h"
#include "compiler/emit/emit.h"
#include "compiler/lint/lint.h"
#include "compiler/load/load.h"
#include "stdlib/base/unicode.h"
#include "tests/fuzz/readers.h"

#define PATH "openclaw.json"

static void report(struct diags *diags, const char *format)
{
    AUTO(report_release) struct report report = {.format = report_format_named(format)};
    report_begin(&report);
    report_add(&report, diags);
    report_end(&report);
    REQUIRE(utf8_valid(buf_str(&report.out)));
    if (strcmp(format, "json") == 0)
        fuzz_require_json(buf_str(&report.out));
}

static void emit(const struct program *program)
{
    struct error error;
    AUTO(buf_release) struct buf bytes = {0};
    AUTO(buf_release) struct buf secrets = {0};
    REQUIRE(emit_artifact(program, &bytes, &error));
    emit_secrets(program, buf_str(&bytes), &secrets);
    AUTO(artifact_close) struct artifact *artifact = artifact_open(buf_str(&bytes), &error);
    REQUIRE(artifact);
    readers_use(artifact);
}

void fuzz_one(struct str input)
{
    struct error error;
    AUTO(buf_release) struct buf text = {0};
    AUTO(map_release) struct map texts = {0};
    AUTO(config_release) struct config config = {0};
    buf_add(&text, input);
    map_put(&texts, STR(PATH), &text);
    struct config_options options = {.path = PATH, .purpose = CONFIG_FOR_CHECK, .texts = &texts};
    REQUIRE(config_load(&config, &options, &error));

    if (config.root && !config.structure_lost) {
        struct program *program = program_lower(&config);
        lint_run(program);
        if (config.target == TARGET_ENGINE && !diags_failed(&config.diags))
            emit(program);
    } else {
        REQUIRE(diags_failed(&config.diags));
    }
    report(&config.diags, "text");
    report(&config.diags, "json");
}
