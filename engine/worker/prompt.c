#include "engine/worker/prompt.h"

#include "engine/core/beneath.h"
#include "engine/core/log.h"
#include "stdlib/base/file.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { UTF8_MAX_BYTES = 4 };

struct variant {
    struct buf encoded;
    uint64_t stamp; /* of the files that it was made from; 0 before the first time */
};

struct prompt_cache {
    const struct manifest *manifest;
    int workspace_fd;
    struct variant variants[2]; /* without and with the private files */
};

struct prompt_cache *prompt_cache_new(struct arena *arena, const struct manifest *manifest,
                                      int workspace_fd)
{
    struct prompt_cache *cache = ARENA_NEW(arena, struct prompt_cache);
    cache->manifest = manifest;
    cache->workspace_fd = workspace_fd;
    return cache;
}

static uint64_t stamp_files(const struct prompt_cache *cache, bool with_private)
{
    uint64_t stamp = 1;
    VEC_EACH (file, &cache->manifest->prompt.files) {
        struct stat status;
        if ((file->is_private && !with_private) ||
            fstatat(cache->workspace_fd, file->name.ptr, &status, 0) != 0)
            continue;
        int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec};
        stamp = hash_str((struct str){(const char *)facts, sizeof facts}, stamp);
    }
    return stamp;
}

static void read_start(const struct prompt_cache *cache, struct str name, size_t size,
                       struct buf *out)
{
    AUTO(fd_close) int fd = open_beneath(cache->workspace_fd, name.ptr, O_RDONLY, 0);
    struct stat status;
    ssize_t got = -1;
    if (fd >= 0 && fstat(fd, &status) == 0) {
        size = size_min(size, (size_t)status.st_size);
        got = pread(fd, buf_reserve(out, size), size, 0);
    }
    if (got >= 0)
        buf_advance(out, (size_t)got);
    else if (errno != ENOENT)
        log_warning(
            "prompt file left out", LOG_STR("agent", cache->manifest->id), LOG_STR("file", name),
            LOG_TEXT("cause", errno == EXDEV ? "it leads out of the workspace" : strerror(errno)));
}

/* Returns how many characters it took. */
static size_t add_file(const struct prompt_cache *cache, struct buf *out, struct str name,
                       size_t max_chars)
{
    AUTO(buf_release) struct buf content = {0};
    read_start(cache, name, UTF8_MAX_BYTES * (max_chars + 2), &content);
    struct str whole = unicode_trim(buf_str(&content));
    struct str kept = utf8_first_chars(whole, max_chars);
    if (str_contains(kept, STR("\0"))) {
        log_warning("prompt file left out", LOG_STR("agent", cache->manifest->id),
                    LOG_STR("file", name), LOG_TEXT("cause", "it is not UTF-8 text"));
        return 0;
    }
    if (kept.len < whole.len)
        log_warning("prompt file cut short", LOG_STR("agent", cache->manifest->id),
                    LOG_STR("file", name), LOG_INT("characters", max_chars));
    if (!kept.len)
        return 0;
    buf_add(out, STR("## "));
    json_add_escaped(out, name);
    buf_add(out, STR("\\n\\n"));
    json_add_escaped(out, kept);
    buf_add(out, kept.len < whole.len ? STR("\\n[cut short]\\n\\n") : STR("\\n\\n"));
    size_t chars = 0;
    for (; kept.len; chars++)
        utf8_next(&kept);
    return chars;
}

static void add_paragraph(struct buf *out, struct str text)
{
    if (text.len) {
        json_add_escaped(out, text);
        buf_add(out, STR("\\n\\n"));
    }
}

static void encode(const struct prompt_cache *cache, bool with_private, struct buf *out)
{
    const struct prompt *prompt = &cache->manifest->prompt;
    size_t left = prompt->max_total_chars;
    buf_truncate(out, 0);
    add_paragraph(out, prompt->text);
    VEC_EACH (file, &prompt->files) {
        if (with_private || !file->is_private)
            left -= add_file(cache, out, file->name, size_min(file->max_chars, left));
    }
}

void prompt_write(struct prompt_cache *cache, const struct turn_request *turn, struct str skills,
                  struct buf *out)
{
    bool with_private = turn->trusted && !turn->to_room;
    struct variant *variant = &cache->variants[with_private];
    uint64_t stamp = stamp_files(cache, with_private);
    if (stamp != variant->stamp) {
        encode(cache, with_private, &variant->encoded);
        variant->stamp = stamp;
    }
    buf_add(out, buf_str(&variant->encoded));
    buf_add(out, skills);
    add_paragraph(out, turn->extra_prompt);
    if (turn->speaker.len)
        add_paragraph(out,
                      STR("This is a group chat. Each message starts with its sender's name."));

    enum { ROOM = 64 };
    struct tm today;
    localtime_r(&(time_t){time(NULL)}, &today);
    buf_advance(out, strftime(buf_reserve(out, ROOM), ROOM, "Today is %A, %Y-%m-%d.", &today));
}
