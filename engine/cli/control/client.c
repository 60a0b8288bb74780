#include "engine/cli/control/client.h"

#include "engine/gateway/runtime/state_dir.h"
#include "stdlib/base/file.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>

struct transfer {
    CURL *easy;
    struct control_call *call;
    struct sse_reader events;
};

static long status_of(CURL *easy)
{
    long status = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t on_body(const char *data, UNUSED size_t one, size_t size, void *context)
{
    struct transfer *transfer = context;
    struct control_call *call = transfer->call;
    if (call->on_event && status_of(transfer->easy) == 200)
        return sse_feed(&transfer->events, (struct str){data, size}, call->on_event, call->context)
                   ? size
                   : 0;
    buf_add(&call->answer, (struct str){data, size});
    return size;
}

bool control_call(const struct options *options, struct control_call *call, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str folder;
    if (!state_dir_find(options, &arena, &folder, error))
        return false;
    AUTO(fd_close) int folder_fd = open(folder.ptr, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct transfer transfer = {.easy = allocated(curl_easy_init()), .call = call};
    curl_easy_setopt(transfer.easy, CURLOPT_UNIX_SOCKET_PATH,
                     state_dir_socket_path(&arena, folder_fd).ptr);
    curl_easy_setopt(transfer.easy, CURLOPT_URL,
                     arena_printf(&arena, "http://engine%s", call->path).ptr);
    curl_easy_setopt(transfer.easy, CURLOPT_PROXY, "");
    curl_easy_setopt(transfer.easy, CURLOPT_POSTFIELDS, arena_copy(&arena, call->body).ptr);
    curl_easy_setopt(transfer.easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(transfer.easy, CURLOPT_WRITEDATA, &transfer);
    CURLcode code = curl_easy_perform(transfer.easy);
    long status = status_of(transfer.easy);
    curl_easy_cleanup(transfer.easy);
    sse_release(&transfer.events);

    if (code == CURLE_COULDNT_CONNECT) {
        error_format(error, ECONNREFUSED, "no engine of yours is running on %s (see --state-dir)",
                     folder.ptr);
        return false;
    }
    if (code != CURLE_OK)
        return error_set(error, "the engine did not answer: %s", curl_easy_strerror(code));
    if (status == 200)
        return true;
    AUTO(json_release) struct json_object *refusal = json_parse(buf_str(&call->answer), error);
    return error_set(error, "%s", json_get_str(json_get(refusal, "error"), "message").ptr);
}
