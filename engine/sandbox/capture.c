#include "engine/sandbox/process.h"

#include "engine/os/exec.h"
#include "engine/os/loop.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define READ_BYTES (64 * KIB)
#define QUEUED_INPUT_MAX MIB

enum { STREAM_COUNT = STDERR_FILENO + 1 };

/* Our end of one of the process's pipes. */
struct stream {
    struct capture *capture;
    int fd;
    struct event *event;
    struct buf *bytes;
};

struct capture {
    struct process *process;
    struct stream streams[STREAM_COUNT];
    struct buf input;
    size_t input_sent;
    bool more_input;
    size_t output_limit;
    struct captured captured;
    struct timer ended;
    capture_done *done;
    void *context;
};

static void stream_close(struct stream *stream)
{
    if (stream->event)
        event_free(stream->event);
    stream->event = NULL;
    fd_close(&stream->fd);
}

static void let_go(struct capture *capture)
{
    process_release(&capture->process);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        stream_close(&capture->streams[i]);
}

static void end(struct capture *capture, const struct process_result *result)
{
    let_go(capture);
    capture->captured.result = *result;
    timer_soon(&capture->ended);
}

static void on_ended(void *context)
{
    struct capture *capture = context;
    capture->captured.ended = true;
    capture->done(capture->context, &capture->captured);
}

/* False if there is nothing more for now. */
static bool collect(struct stream *stream)
{
    if (stream->fd < 0)
        return false;
    struct capture *capture = stream->capture;
    size_t room =
        capture->output_limit - capture->captured.output.len - capture->captured.errors.len;
    char bytes[READ_BYTES];
    ssize_t got = read(stream->fd, bytes, sizeof bytes);
    if (got <= 0) {
        if (got == 0 || errno != EAGAIN)
            stream_close(stream);
        return false;
    }
    buf_add(stream->bytes, (struct str){bytes, size_min((size_t)got, room)});
    if ((size_t)got > room) {
        struct process_result result = {.ending = PROCESS_TOO_MUCH_OUTPUT};
        error_format(&result.cause, 0, "it was stopped for writing more than %zu bytes of output",
                     capture->output_limit);
        end(capture, &result);
    }
    return true;
}

static void on_readable(UNUSED int fd, UNUSED short what, void *stream)
{
    collect(stream);
}

static void on_writable(int fd, UNUSED short what, void *context)
{
    struct stream *stream = context;
    struct capture *capture = stream->capture;
    struct str rest = str_skip(buf_str(&capture->input), capture->input_sent);
    ssize_t sent = write(fd, rest.ptr, rest.len);
    if (sent < 0 && errno == EAGAIN)
        return;
    if (sent >= 0 && (size_t)sent < rest.len) {
        capture->input_sent += (size_t)sent;
        return;
    }
    buf_release(&capture->input);
    capture->input_sent = 0;
    if (sent >= 0 && capture->more_input)
        event_del(stream->event);
    else
        stream_close(stream);
}

/* No writer is left by now, so the pipes hold all that there will be. */
static void on_result(void *context, const struct process_result *result)
{
    struct capture *capture = context;
    while (collect(&capture->streams[STDOUT_FILENO]) || collect(&capture->streams[STDERR_FILENO]))
        continue;
    if (capture->process)
        end(capture, result);
}

/* Adds the process's end to theirs. */
static bool stream_open(struct stream *stream, struct event_base *loop, struct fds *theirs,
                        struct error *error)
{
    bool is_input = theirs->count == STDIN_FILENO;
    if (!pipe_open(&stream->fd, &theirs->items[theirs->count],
                   PIPE_NONBLOCKING | (is_input ? PIPE_WE_WRITE : PIPE_WE_READ), error))
        return false;
    theirs->count++;
    stream->event =
        allocated(event_new(loop, stream->fd, EV_PERSIST | (is_input ? EV_WRITE : EV_READ),
                            is_input ? on_writable : on_readable, stream));
    return event_add(stream->event, NULL) == 0 || error_errno(error, "cannot watch a pipe");
}

struct capture *capture_start(const struct launcher *launcher,
                              const struct process_request *request,
                              const struct capture_options *options, capture_done *done,
                              void *context)
{
    struct capture *capture = NEW(struct capture);
    *capture = (struct capture){
        .streams = {{capture, -1, NULL, NULL},
                    {capture, -1, NULL, &capture->captured.output},
                    {capture, -1, NULL, &capture->captured.errors}},
        .more_input = options->more_input,
        .output_limit = options->output_limit
                            ? options->output_limit
                            : launcher->launch->manifest.sandbox.limits.output_bytes,
        .done = done,
        .context = context,
    };
    buf_add(&capture->input, options->input);
    timer_init(&capture->ended, launcher->loop, on_ended, capture);

    AUTO(fds_close) struct fds theirs = {0};
    while (theirs.count < (options->merge_errors ? STDERR_FILENO : STREAM_COUNT)) {
        struct process_result result = {.ending = PROCESS_NOT_STARTED};
        if (!stream_open(&capture->streams[theirs.count], launcher->loop, &theirs, &result.cause)) {
            end(capture, &result);
            return capture;
        }
    }
    struct fds given = theirs;
    if (options->merge_errors)
        given.items[given.count++] = given.items[STDOUT_FILENO];
    capture->process = process_start(launcher, request, &given, on_result, capture);
    return capture;
}

const struct captured *capture_peek(const struct capture *capture)
{
    return &capture->captured;
}

bool capture_write(struct capture *capture, struct str input, bool last)
{
    struct stream *stream = &capture->streams[STDIN_FILENO];
    if (stream->fd < 0 || !capture->more_input || capture->input.len > QUEUED_INPUT_MAX)
        return false;
    buf_add(&capture->input, input);
    capture->more_input = !last;
    return event_add(stream->event, NULL) == 0;
}

void capture_kill(struct capture *capture)
{
    if (capture->process)
        end(capture, &(struct process_result){PROCESS_STOPPED, .cause.message = "it was killed"});
}

void capture_release(struct capture **capture)
{
    if (!*capture)
        return;
    let_go(*capture);
    timer_release(&(*capture)->ended);
    buf_release(&(*capture)->input);
    buf_release(&(*capture)->captured.output);
    buf_release(&(*capture)->captured.errors);
    free(*capture);
    *capture = NULL;
}
