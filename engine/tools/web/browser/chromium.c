#include "engine/tools/web/browser/chromium.h"

#include "engine/os/log.h"
#include "engine/sandbox/process.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/map.h"
#include "stdlib/base/unicode.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_MESSAGE_BYTES (32 * MIB)

static const char *const flags[] = {
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--mute-audio",
    "--hide-scrollbars",
    "--disable-gpu",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-crash-reporter",
    "--disable-dev-shm-usage",
    "--password-store=basic",
    "--log-level=2",
    /* Every conversation's page must run, although only one window can be in front. */
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    /* Each window would otherwise start renderers for a toolbar that nobody sees. */
    ("--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI,"
     "HttpsUpgrades,BackForwardCache,Translate,OptimizationHints,MediaRouter"),
};

struct chromium {
    struct tool_host *host;
    const struct chromium_handlers *handlers;
    void *context;
    bool without_own_sandbox;

    struct process *process;
    struct bufferevent *pipe;
    int log_fd;
    struct timer broken; /* ends a run that the process itself will not */
    struct error cause;
    struct buf input;
    bool has_answered;
    struct buf early_output; /* until then, all that was sent, for a second try */
    uint64_t last_number;
    struct map waiting;
};

struct waiter {
    uint64_t number;
    chromium_replied *replied;
    void *context;
};

static void close_process(struct chromium *chromium)
{
    process_release(&chromium->process);
    if (chromium->pipe)
        bufferevent_free(chromium->pipe);
    chromium->pipe = NULL;
    fd_close(&chromium->log_fd);
    timer_stop(&chromium->broken);
    buf_release(&chromium->input);
}

void chromium_stop(struct chromium *chromium)
{
    close_process(chromium);
    size_t cursor = 0;
    for (struct waiter *waiter; (waiter = map_next(&chromium->waiting, &cursor));)
        free(waiter);
    map_release(&chromium->waiting);
    buf_release(&chromium->early_output);
    chromium->has_answered = false;
}

static void give_up(void *context)
{
    struct chromium *chromium = context;
    chromium_stop(chromium);
    log_warning("browser failed", LOG_STR("agent", chromium->host->launch->manifest.id),
                LOG_TEXT("cause", chromium->cause.message));
    chromium->handlers->on_end(chromium->context, chromium->cause.message);
}

static void dispatch(struct chromium *chromium, struct str text)
{
    struct error ignored;
    AUTO(json_release) struct json_object *message = json_parse_object(text, &ignored);
    uint64_t number = (uint64_t)json_get_int(message, "id", 0);
    const struct waiter *found = map_get(&chromium->waiting, map_number_key(&number));
    if (found) {
        struct waiter waiter = *found;
        chromium_forget(chromium, number);
        waiter.replied(waiter.context, json_get(message, "result"),
                       json_get_str(json_get(message, "error"), "message"));
    } else if (!number) {
        chromium->handlers->on_event(chromium->context, json_get_str(message, "sessionId"),
                                     json_get_str(message, "method"), json_get(message, "params"));
    }
}

static void on_readable(struct bufferevent *pipe, void *context)
{
    struct chromium *chromium = context;
    struct buf *input = &chromium->input;
    chromium->has_answered = true;
    buf_release(&chromium->early_output);

    size_t searched = input->len;
    size_t arrived = evbuffer_get_length(bufferevent_get_input(pipe));
    buf_advance(input, bufferevent_read(pipe, buf_reserve(input, arrived), arrived));
    size_t start = 0;
    for (size_t end = searched + strlen(input->data + searched); end < input->len;
         end = start + strlen(input->data + start)) {
        dispatch(chromium, (struct str){input->data + start, end - start});
        start = end + 1;
    }
    if (start)
        buf_drop(input, start);
    if (input->len > MAX_MESSAGE_BYTES) {
        error_format(&chromium->cause, 0, "a page sent too much at once");
        give_up(chromium);
    }
}

static void on_ended(void *context, const struct process_result *result)
{
    struct chromium *chromium = context;
    char log[4 * KIB];
    ssize_t length = read(chromium->log_fd, log, sizeof log);
    struct str said = unicode_trim((struct str){log, length > 0 ? (size_t)length : 0});
    bool refused = result->ending == PROCESS_EXITED && !chromium->has_answered;
    if (refused && !chromium->without_own_sandbox && str_contains(said, STR("sandbox"))) {
        log_warning("Chromium's own sandbox cannot work here, so the browser has only the engine's",
                    LOG_STR("agent", chromium->host->launch->manifest.id), LOG_STR("cause", said));
        chromium->without_own_sandbox = true;
        close_process(chromium);
        chromium_start(chromium);
        return;
    }
    chromium->cause = result->cause;
    if (result->ending == PROCESS_EXITED)
        error_format(&chromium->cause, 0, "Chromium ended with status %d. %.*s", result->status,
                     STR_ARG(refused ? said : STR("")));
    give_up(chromium);
}

static void launch(struct chromium *chromium, int pipe_fd, int log_fd)
{
    AUTO(arena_release) struct arena arena = {0};
    struct process_request request = {.purpose = PROCESS_BROWSER};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        strs_push(&arena, &request.args, str_from(flags[i]));
    if (chromium->without_own_sandbox)
        strs_push(&arena, &request.args, STR("--no-sandbox"));
    struct fds fds = {{-1, -1, log_fd, pipe_fd, pipe_fd}, 5};
    chromium->process =
        process_start(&chromium->host->launcher, &request, &fds, on_ended, chromium);
}

void chromium_start(struct chromium *chromium)
{
    /* The log is read only at the end, so its pipe must not block Chromium when it is full. */
    AUTO(fds_close) struct fds log = {{-1, -1}, 2};
    AUTO(fds_close) struct fds pair = {{-1, -1}, 2};
    if (pipe2(log.items, O_CLOEXEC | O_NONBLOCK) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair.items) != 0) {
        error_from_errno(&chromium->cause, "cannot make its pipes");
        timer_start(&chromium->broken, 0);
        return;
    }
    launch(chromium, pair.items[1], log.items[1]);
    chromium->log_fd = fd_take(&log.items[0]);
    evutil_make_socket_nonblocking(pair.items[0]);
    chromium->pipe = allocated(bufferevent_socket_new(chromium->host->loop, fd_take(&pair.items[0]),
                                                      BEV_OPT_CLOSE_ON_FREE));
    bufferevent_setcb(chromium->pipe, on_readable, NULL, NULL, chromium);
    bufferevent_set_max_single_write(chromium->pipe, MIB);
    bufferevent_enable(chromium->pipe, EV_READ);
    if (chromium->early_output.len)
        bufferevent_write(chromium->pipe, chromium->early_output.data, chromium->early_output.len);
}

bool chromium_running(const struct chromium *chromium)
{
    return chromium->pipe != NULL;
}

struct chromium *chromium_new(struct tool_host *host, const struct chromium_handlers *handlers,
                              void *context)
{
    struct chromium *chromium = ARENA_NEW(host->arena, struct chromium);
    *chromium =
        (struct chromium){.host = host, .handlers = handlers, .context = context, .log_fd = -1};
    timer_init(&chromium->broken, host->loop, give_up, chromium);
    return chromium;
}

uint64_t chromium_send(struct chromium *chromium, const struct chromium_command *command)
{
    uint64_t number = ++chromium->last_number;
    if (!chromium_running(chromium))
        return number;
    AUTO(buf_release) struct buf message = {0};
    json_open_object(&message, NULL);
    json_put_int(&message, "id", (int64_t)number);
    if (command->session.len)
        json_put_str(&message, "sessionId", command->session);
    json_put_str(&message, "method", str_from(command->method));
    json_open_object(&message, "params");
    json_put_raw(&message, NULL, command->params);
    buf_add(&message, STR("}}\0"));
    bufferevent_write(chromium->pipe, message.data, message.len);
    if (!chromium->has_answered)
        buf_add(&chromium->early_output, buf_str(&message));
    if (command->replied) {
        struct waiter *waiter = NEW(struct waiter);
        *waiter = (struct waiter){number, command->replied, command->context};
        map_put(&chromium->waiting, map_number_key(&waiter->number), waiter);
    }
    return number;
}

void chromium_forget(struct chromium *chromium, uint64_t number)
{
    struct waiter *waiter = map_get(&chromium->waiting, map_number_key(&number));
    map_remove(&chromium->waiting, map_number_key(&number));
    free(waiter);
}

void chromium_tell(struct chromium *chromium, const char *method, const char *name,
                   struct str value)
{
    AUTO(buf_release) struct buf params = {0};
    json_put_str(&params, name, value);
    chromium_send(chromium,
                  &(struct chromium_command){.method = method, .params = buf_str(&params)});
}
