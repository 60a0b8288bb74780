/* What the WebChat page calls. A visitor is a secret that the browser made and keeps; the peer id
 * is its hash, so that a log does not give a conversation away. Replies leave as HTML, rendered
 * from Markdown with any HTML in it escaped. */
#include "engine/channels/markup.h"
#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/webchat/mount.h"
#include "engine/text/markdown.h"
#include "stdlib/artifact/access.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <md4c-html.h>
#include <openssl/sha.h>

enum {
    SECRET_MIN_BYTES = 32,
    PEER_ID_BYTES = 16,
    RENDER_EVERY_MS = 40,
    RENDER_BYTES_PER_MS = 256, /* a long reply is rendered less often */
};

static void add_html(const char *text, MD_SIZE size, void *html)
{
    buf_add(html, (struct str){text, size});
}

static void render(struct buf *html, struct str markdown)
{
    const unsigned flags = MD_DIALECT_GITHUB | MD_FLAG_NOHTML;
    if (markdown_is_proportionate(markdown, flags)) {
        md_html(str_ptr(markdown), (MD_SIZE)markdown.len, add_html, html, flags, 0);
    } else {
        buf_add(html, STR("<pre>"));
        markup_add_entities(html, markdown, false);
        buf_add(html, STR("</pre>"));
    }
}

/* If the request names no visitor, answers it and returns false. */
static bool find_visitor(struct http_request *http, struct inbound *message)
{
    struct str secret = http_header(http, "X-Visitor");
    if (secret.len < SECRET_MIN_BYTES) {
        endpoint_refuse_input(http, "X-Visitor must be a secret of at least 32 characters");
        return false;
    }
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256((const unsigned char *)secret.ptr, secret.len, digest);
    AUTO(buf_release) struct buf id = {0};
    buf_add_hex(&id, (struct str){(const char *)digest, PEER_ID_BYTES});
    struct str peer = arena_copy(&http->arena, buf_str(&id));
    /* The page shows its session's history, so a visitor must never share one. */
    *message = (struct inbound){
        .where = {.channel = STR(WEBCHAT_CHANNEL), .peer = {.kind = PEER_DIRECT, .id = peer}},
        .must_be_alone = true,
        .sender.id = peer,
        .sender_name = STR("a visitor"),
        .streaming = STREAMING_RETRACTABLE,
    };
    return true;
}

static void refuse(struct http_request *http, struct refusal refusal)
{
    endpoint_fail(http, refusal, str_from(refusal.summary));
}

/* Both of these live in their request's arena. */
struct reply_stream {
    struct http_request *http;
    bool is_operators; /* who is told the cause of a failure */
    struct buf markdown;
    struct buf shown; /* the HTML that the page has */
    struct timer pause;
    bool stale;
};

struct history_call {
    struct job job;
    struct http_request *http;
};

/* New text can change how the text before it reads, so an event says how many bytes of the HTML
 * stay, and what follows them. */
static void send_rendering(struct reply_stream *stream, struct str markdown, bool done)
{
    struct buf html = {0};
    render(&html, markdown);
    size_t kept = 0;
    while (kept < html.len && kept < stream->shown.len &&
           html.data[kept] == stream->shown.data[kept])
        kept++;
    kept = utf8_first_bytes(buf_str(&html), kept).len;

    AUTO(buf_release) struct buf event = {0};
    json_open_object(&event, NULL);
    json_put_int(&event, "keep", (int64_t)kept);
    json_put_str(&event, "add", str_skip(buf_str(&html), kept));
    json_put_bool(&event, "done", done);
    json_close_object(&event);
    http_send_event(stream->http, NULL, buf_str(&event));
    buf_release(&stream->shown);
    stream->shown = html;
}

static void catch_up(void *context)
{
    struct reply_stream *stream = context;
    if (!stream->stale)
        return;
    stream->stale = false;
    send_rendering(stream, buf_str(&stream->markdown), false);
    timer_start(&stream->pause, RENDER_EVERY_MS + (int64_t)stream->shown.len / RENDER_BYTES_PER_MS);
}

static void on_delta(void *context, const struct turn_delta *delta)
{
    struct reply_stream *stream = context;
    if (delta->retract)
        buf_truncate(&stream->markdown, 0);
    buf_add(&stream->markdown, delta->text);
    stream->stale = true;
    if (!timer_running(&stream->pause))
        catch_up(stream);
}

static void on_reply(void *context, const struct intake_result *result)
{
    struct reply_stream *stream = context;
    struct http_request *http = stream->http;
    if (result->verdict == INTAKE_ANSWERED)
        send_rendering(stream, result->text, true);
    timer_release(&stream->pause);
    buf_release(&stream->markdown);
    buf_release(&stream->shown);
    if (result->verdict == INTAKE_ANSWERED) {
        http_end_events(http);
    } else {
        endpoint_set_retry_after(http, result->retry_after_s);
        struct refusal refusal = refusal_for_intake(result);
        if (stream->is_operators && result->verdict == INTAKE_TURN_FAILED)
            refusal.summary =
                arena_printf(&http->arena, "%s (%.*s)", refusal.summary, STR_ARG(result->text)).ptr;
        refuse(http, refusal);
    }
}

void webchat_message(const struct api_call *call)
{
    struct http_request *http = call->http;
    struct inbound message;
    if (!find_visitor(http, &message))
        return;
    AUTO(json_release) struct json_object *body = endpoint_read_json(http);
    if (!body)
        return;
    message.id = json_get_str(body, "id");
    message.text = json_get_str(body, "text");
    if (!unicode_trim(message.text).len || message.id.len > ROUTE_FIELD_MAX) {
        endpoint_refuse_input(http, "a message needs text, and a short id if it has one");
        return;
    }
    struct reply_stream *stream = ARENA_NEW(&http->arena, struct reply_stream);
    stream->http = http;
    stream->is_operators = call->caller >= CALLER_OPERATOR;
    timer_init(&stream->pause, call->runtime->loop, catch_up, stream);
    endpoint_expect_stream(call);
    intake_submit(call->part, &message, &(struct intake_listener){on_delta, on_reply, stream});
}

static void on_history(struct job *job, const struct job_result *result)
{
    struct http_request *http = CONTAINER_OF(job, struct history_call, job)->http;
    if (result->outcome != OUTCOME_OK) {
        refuse(http, refusal_for_outcome(result->outcome));
        return;
    }
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_open_array(&json, "messages");
    VEC_EACH (line, &result->history) {
        AUTO(buf_release) struct buf html = {0};
        json_open_object(&json, NULL);
        if (line->from_agent)
            render(&html, line->text);
        json_put_str(&json, line->from_agent ? "html" : "text",
                     line->from_agent ? buf_str(&html) : line->text);
        json_close_object(&json);
    }
    buf_add(&json, STR("]}"));
    http_answer_json(http, 200, buf_str(&json));
}

void webchat_history(const struct api_call *call)
{
    struct http_request *http = call->http;
    const struct artifact *artifact = call->runtime->deployment->artifact;
    struct inbound visitor;
    struct route route;
    if (!find_visitor(http, &visitor))
        return;
    route_find(artifact, &visitor.where, &route);
    if (route.agent == NO_AGENT) {
        refuse(http, refusal_for_intake(&(struct intake_result){.verdict = INTAKE_NO_OWNER}));
        return;
    }
    struct history_call *history = ARENA_NEW(&http->arena, struct history_call);
    history->http = http;
    history->job = (struct job){
        .kind = JOB_HISTORY,
        .agent = arena_copy(&http->arena, artifact_agent_id(artifact, route.agent)),
        .request.session = intake_session_key(&http->arena, &route, &visitor),
        .on_result = on_history,
    };
    if (dispatcher_refuses(call->part, &history->job))
        refuse(http, refusal_for_intake(&(struct intake_result){.verdict = INTAKE_BUSY}));
    else
        dispatcher_submit(call->part, &history->job);
}
