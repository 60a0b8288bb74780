#include "engine/keeper/docker_api.h"

#include "engine/os/paths.h"
#include "stdlib/base/file.h"

#include <curl/curl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define BODY_MAX_BYTES (64 * MIB)
#define HEAD_MAX_BYTES (16 * KIB)
#define START_BODY "{\"Detach\":false,\"Tty\":false}"

enum {
    /* Minor versions of the API. What is used here is the same from the first to the second. */
    OLDEST_VERSION = 40,
    NEWEST_VERSION = 56,
    CALL_SECONDS = 60,
    PULL_SECONDS = 1800,
    FIRST_FAILURE_STATUS = 400,
};

struct call {
    const char *method;
    struct str path;
    struct str json;
    long seconds;
    int cancel; /* or -1 */
};

static size_t on_body(void *bytes, size_t size, size_t count, void *context)
{
    struct buf *body = context;
    buf_add(body, (struct str){bytes, size * count});
    return body->len > BODY_MAX_BYTES ? 0 : size * count;
}

static int on_progress(void *context, UNUSED curl_off_t to_get, UNUSED curl_off_t got,
                       UNUSED curl_off_t to_send, UNUSED curl_off_t sent)
{
    const struct call *call = context;
    return poll(&(struct pollfd){call->cancel, POLLIN, 0}, 1, 0) > 0;
}

static CURLcode transfer(struct docker *docker, const struct call *call, long *status)
{
    CURL *easy = allocated(curl_easy_init());
    struct curl_slist *headers =
        allocated(curl_slist_append(NULL, "Content-Type: application/json"));
    curl_easy_setopt(easy, CURLOPT_UNIX_SOCKET_PATH, docker->socket);
    curl_easy_setopt(
        easy, CURLOPT_URL,
        arena_printf(docker->arena, "http://docker%.*s%s", STR_ARG(docker->version), call->path.ptr)
            .ptr);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    if (strcmp(call->method, "POST") == 0)
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, str_ptr(call->json));
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, call->seconds);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &docker->body);
    curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(easy, CURLOPT_XFERINFODATA, call);
    CURLcode code = curl_easy_perform(easy);
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, status);
    curl_easy_cleanup(easy);
    curl_slist_free_all(headers);
    return code;
}

static long perform(struct docker *docker, const struct call *call)
{
    docker_release(docker);
    long status = 0;
    CURLcode code = transfer(docker, call, &status);
    if (code != CURLE_OK) {
        error_format(docker->error, 0,
                     "Docker does not answer at %s (%s); start it, let the engine's user open its "
                     "socket, or set DOCKER_HOST",
                     docker->socket, curl_easy_strerror(code));
        return 0;
    }
    struct error not_json;
    docker->json = json_parse(buf_str(&docker->body), &not_json);
    error_format(docker->error, 0, "Docker answered %ld: %.*s", status,
                 STR_ARG(json_get_str(docker->json, "message")));
    return status;
}

long docker_call(struct docker *docker, const char *method, struct str json, const char *format,
                 ...)
{
    va_list args;
    va_start(args, format);
    struct str path = arena_vprintf(docker->arena, format, args);
    va_end(args);
    return perform(docker, &(struct call){method, path, json, CALL_SECONDS, -1});
}

static uint64_t minor_version(struct str version)
{
    uint64_t minor = 0;
    return str_consume(&version, STR("1.")) && str_to_uint(version, UINT32_MAX, &minor) ? minor : 0;
}

bool docker_connect(struct docker *docker, struct str host, struct arena *arena,
                    struct error *error)
{
    *docker = (struct docker){.arena = arena, .error = error};
    if (!str_consume(&host, STR("unix://")) || host.len >= sizeof(struct sockaddr_un){0}.sun_path)
        return error_set(error, "DOCKER_HOST must be a unix:// socket, since a container mounts "
                                "folders of this host");
    docker->socket = host.ptr;
    if (docker_call(docker, "GET", STR(""), "/version") != DOCKER_OK)
        return false;
    uint64_t newest = minor_version(json_get_str(docker->json, "ApiVersion"));
    uint64_t oldest = minor_version(json_get_str(docker->json, "MinAPIVersion"));
    if (newest < OLDEST_VERSION)
        return error_set(error, "this Docker is too old; the engine needs API 1.%d",
                         OLDEST_VERSION);
    docker->version =
        arena_printf(arena, "/v1.%zu", size_max(oldest, size_min(newest, NEWEST_VERSION)));
    return true;
}

void docker_release(struct docker *docker)
{
    buf_release(&docker->body);
    json_release(&docker->json);
}

/* A pull that fails midway has answered 200 already, and says so in a line of its own. */
static bool check_progress(struct str lines, struct error *error)
{
    for (struct str line; lines.len;) {
        str_cut(lines, '\n', &line, &lines);
        AUTO(json_release) struct json_object *event = json_parse_object(line, error);
        if (json_get_str(event, "error").len)
            return error_set(error, "%s", json_get_str(event, "error").ptr);
    }
    return true;
}

bool docker_pull(struct docker *docker, struct str image, int cancel)
{
    /* Without a tag, every tag would be pulled. */
    bool tagged = strpbrk(path_name(image).ptr, ":@");
    char *name = allocated(curl_easy_escape(NULL, image.ptr, (int)image.len));
    struct str path = arena_printf(docker->arena, "/images/create?fromImage=%s%s", name,
                                   tagged ? "" : "&tag=latest");
    curl_free(name);
    return (perform(docker, &(struct call){"POST", path, STR(""), PULL_SECONDS, cancel}) ==
                DOCKER_OK &&
            check_progress(buf_str(&docker->body), docker->error)) ||
           error_wrap(docker->error,
                      "cannot pull the image %s (pull or build it by hand, or set "
                      "sandbox.docker.image)",
                      image.ptr);
}

/* Byte by byte, since the frames follow at once. */
static bool read_head(int socket, struct error *error)
{
    AUTO(buf_release) struct buf head = {0};
    while (!str_ends_with(buf_str(&head), STR("\r\n\r\n"))) {
        if (head.len > HEAD_MAX_BYTES || read(socket, buf_reserve(&head, 1), 1) != 1)
            return error_set(error, "Docker broke off its answer");
        buf_advance(&head, 1);
    }
    long status = strtol(strchrnul(buf_str(&head).ptr, ' '), NULL, 10);
    return (status && status < FIRST_FAILURE_STATUS) ||
           error_set(error, "Docker answered %ld", status);
}

/* Not through curl, which cannot hand over a connection that has left HTTP. */
int docker_attach(struct docker *docker, struct str exec)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, docker->socket, strlen(docker->socket) + 1);
    struct timeval patience = {.tv_sec = CALL_SECONDS};
    AUTO(fd_close) int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        connect(fd, (struct sockaddr *)&address, sizeof address) != 0) {
        error_from_errno(docker->error, "cannot reach Docker at %s", docker->socket);
        return -1;
    }
    struct str request = arena_printf(
        docker->arena,
        "POST %s/exec/%s/start HTTP/1.1\r\nHost: docker\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n"
        "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n" START_BODY,
        docker->version.ptr, exec.ptr, strlen(START_BODY));
    return fd_write_all(fd, request, docker->error) && read_head(fd, docker->error) ? fd_take(&fd)
                                                                                    : -1;
}
