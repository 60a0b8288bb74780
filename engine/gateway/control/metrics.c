/* GET /metrics, in Prometheus's text format. Agent and account ids are slugs, so need no escaping.
 */
#include "engine/gateway/control/mount.h"
#include "engine/gateway/delivery/accounts.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/dispatch/ledger.h"
#include "engine/os/log.h"

#include <inttypes.h>

static void declare(struct buf *out, const char *name, const char *type, const char *help)
{
    buf_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void put_sample(struct buf *out, const char *name, const struct tally *tally,
                       const char *labels, uint64_t value)
{
    buf_printf(out, "%s{agent=\"%s\"%s} %" PRIu64 "\n", name, tally->agent.ptr, labels, value);
}

struct sample {
    struct buf *out;
    const char *name;
    const struct tally *tally;
    struct agent_load load;
};

static void put_turns(const struct sample *s)
{
    for (size_t outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        buf_printf(s->out, "%s{agent=\"%s\",outcome=\"%s\"} %" PRIu64 "\n", s->name,
                   s->tally->agent.ptr, outcome_names[outcome], s->tally->turns[outcome]);
}

static void put_seconds(const struct sample *s)
{
    buf_printf(s->out, "%s{agent=\"%s\"} %.3f\n", s->name, s->tally->agent.ptr,
               (double)s->tally->turn_ms / 1000);
}

static void put_tokens(const struct sample *s)
{
    const struct usage *usage = &s->tally->usage;
    put_sample(s->out, s->name, s->tally, ",kind=\"input\"",
               usage->input - size_min(usage->cached, usage->input));
    put_sample(s->out, s->name, s->tally, ",kind=\"cached\"", usage->cached);
    put_sample(s->out, s->name, s->tally, ",kind=\"output\"", usage->output);
}

static void put_queued(const struct sample *s)
{
    put_sample(s->out, s->name, s->tally, "", s->load.jobs);
}

static void put_delays(const struct sample *s)
{
    put_sample(s->out, s->name, s->tally, "", s->tally->delays);
}

static void put_workers_lost(const struct sample *s)
{
    put_sample(s->out, s->name, s->tally, "", s->tally->workers_lost);
}

static const struct {
    const char *name;
    const char *type;
    const char *help;
    void (*put)(const struct sample *sample);
} agent_metrics[] = {
    {"ocl_turns_total", "counter", "Turns that have ended.", put_turns},
    {"ocl_turn_seconds_total", "counter", "Time from arrival to result.", put_seconds},
    {"ocl_tokens_total", "counter", "Tokens, as providers reported them.", put_tokens},
    {"ocl_turns_queued", "gauge", "Turns that wait or run.", put_queued},
    {"ocl_turn_delays_total", "counter", "Tries after which a turn waited out an outage.",
     put_delays},
    {"ocl_workers_lost_total", "counter", "Workers that crashed or hung.", put_workers_lost},
};

struct exposition {
    struct http_request *http;
    struct buf text;
    struct buf accounts;
};

static void put_pending(struct buf *out, int64_t pending, UNUSED int64_t set_aside)
{
    declare(out, "ocl_outbox_pending", "gauge",
            "Parts of replies that no channel has confirmed yet.");
    buf_printf(out, "ocl_outbox_pending %" PRId64 "\n", pending);
}

static void put_account(struct buf *out, const struct account_report *report)
{
    buf_printf(out, "ocl_account_up{channel=\"%.*s\",account=\"%.*s\"} %d\n",
               STR_ARG(report->channel), STR_ARG(report->id),
               str_is(report->health, account_health_names[ACCOUNT_UP]));
}

/* A node that cannot reach Redis still reports what is its own. */
static void answer(void *context, UNUSED const struct error *error)
{
    struct exposition *exposition = context;
    AUTO(buf_release) struct buf text = exposition->text;
    declare(&text, "ocl_account_up", "gauge", "Whether a channel account is receiving.");
    buf_add(&text, buf_str(&exposition->accounts));
    buf_release(&exposition->accounts);
    http_answer(exposition->http, 200, "text/plain; version=0.0.4; charset=utf-8", buf_str(&text));
}

/* Adds what is the same on every node of a cluster, and answers. */
static void report_shared(const struct api_call *call, struct str own)
{
    const struct overview *overview = call->part;
    struct exposition *exposition = ARENA_NEW(&call->http->arena, struct exposition);
    exposition->http = call->http;
    buf_add(&exposition->text, own);
    struct error error;
    if (!outbox_count(overview->outbox, put_pending, &exposition->text, &error))
        log_error("cannot read the outbox", LOG_TEXT("cause", error.message));
    accounts_report(overview->accounts, put_account, &exposition->accounts);
    runtime_sync(call->runtime, answer, exposition);
}

void metrics_report(const struct api_call *call)
{
    static const char *const fates[FATE_COUNT] = {"routed", "repeated", "dropped"};
    const struct overview *overview = call->part;
    const struct artifact *artifact = call->runtime->deployment->artifact;
    AUTO(buf_release) struct buf out = {0};
    for (size_t i = 0; i < COUNT_OF(agent_metrics); i++) {
        declare(&out, agent_metrics[i].name, agent_metrics[i].type, agent_metrics[i].help);
        for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++) {
            struct str id = artifact_agent_id(artifact, agent);
            agent_metrics[i].put(&(struct sample){&out, agent_metrics[i].name,
                                                  ledger_tally(overview->ledger, id),
                                                  dispatcher_load(overview->dispatcher, id)});
        }
    }
    declare(&out, "ocl_messages_total", "counter",
            "Messages from channels, the bridge and WebChat.");
    for (enum intake_fate fate = 0; fate < FATE_COUNT; fate++)
        buf_printf(&out, "ocl_messages_total{fate=\"%s\"} %" PRIu64 "\n", fates[fate],
                   intake_count(overview->intake, fate));
    report_shared(call, buf_str(&out));
}
