#include "engine/cli/doctor/doctor.h"

#include "engine/cli/doctor/checks.h"
#include "engine/cli/doctor/live.h"
#include "engine/gateway/runtime/state_dir.h"
#include "engine/gateway/runtime/survey.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <stdio.h>
#include <stdlib.h>
#include <sysexits.h>
#include <unistd.h>

static const char *const verdict_names[] = {"ok", "warning", "problem"};

static void examination_release(struct examination *examination)
{
    deployment_free(&examination->deployment);
    map_release(&examination->examined);
    arena_release(&examination->arena);
}

/* bill is NULL unless it is live. */
static void put_text(struct buf *out, const struct examination *examination,
                     const struct bill *bill, size_t problems)
{
    VEC_EACH (finding, &examination->findings) {
        buf_printf(out, "%-8s %-11s %s%s", verdict_names[finding->verdict], finding->check,
                   finding->agent.ptr, finding->agent.len ? ": " : "");
        utf8_add_printable(out, finding->message);
        buf_add_char(out, '\n');
    }
    if (bill)
        bill_tell_spent(out, bill);
    if (problems)
        buf_printf(out, "%zu problem%s.", problems, problems == 1 ? "" : "s");
    else
        buf_add(out, STR("No problems."));
}

static void put_json(struct buf *out, const struct examination *examination,
                     const struct bill *bill, size_t problems)
{
    json_open_object(out, NULL);
    json_put_bool(out, "ok", !problems);
    json_open_array(out, "findings");
    VEC_EACH (finding, &examination->findings) {
        json_open_object(out, NULL);
        json_put_str(out, "check", str_from(finding->check));
        json_put_str(out, "verdict", str_from(verdict_names[finding->verdict]));
        if (finding->agent.len)
            json_put_str(out, "agent", finding->agent);
        json_put_str(out, "message", finding->message);
        json_close_object(out);
    }
    json_close_array(out);
    if (bill)
        bill_put_json(out, "spending", bill);
    json_close_object(out);
}

/* The forecast is out before the first call. It must not spoil the JSON. */
static void run_live(struct live *live)
{
    AUTO(buf_release) struct buf forecast = {0};
    live_plan(live);
    bill_tell_forecast(&forecast, &live->bill);
    FILE *out = live->examination->options->json ? stderr : stdout;
    fputs(forecast.data, out);
    fflush(out);
    live_run(live);
}

int doctor_run(const struct options *options)
{
    AUTO(examination_release) struct examination examination = {.options = options};
    AUTO(trial_workers_close) struct trial_workers workers = WARD_CLOSED;
    struct error error;
    if (options->live && !trial_workers_open(&workers, &error)) {
        fprintf(stderr, "ocl-engine: %s\n", error.message);
        return EX_OSERR;
    }
    if (state_dir_find_roots(options, &examination.arena, &examination.roots, &error))
        examination.deployment =
            deployment_load(options->artifact, &examination.roots, environ, &error);
    if (!examination.deployment) {
        fprintf(stderr, "ocl-engine: %s\n", error.message);
        return EX_CONFIG;
    }
    examination.deployment->survey = survey_make(examination.deployment, &examination.roots,
                                                 options->artifact, &examination.arena);
    checks_run(&examination);
    struct live live = {&examination, &examination.arena, .workers = &workers};
    if (options->live)
        run_live(&live);

    size_t problems = 0;
    VEC_EACH (finding, &examination.findings)
        problems += finding->verdict == VERDICT_PROBLEM;
    AUTO(buf_release) struct buf out = {0};
    (options->json ? put_json : put_text)(&out, &examination, options->live ? &live.bill : NULL,
                                          problems);
    puts(out.data);
    return problems ? EXIT_FAILURE : EXIT_SUCCESS;
}
