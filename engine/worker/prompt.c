#include "engine/worker/prompt.h"

#include "engine/os/beneath.h"
#include "engine/os/log.h"
#include "stdlib/base/file.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { UTF8_MAX_BYTES = 4 };

struct private_file {
    struct str name;
    struct str text;
};

struct prompt_version {
    unsigned holders;
    struct arena arena;
    struct buf encoded;
    uint64_t public_hash;                   /* of all but the private files */
    VEC(struct private_file) private_files; /* each that the manifest has, or none */
};

struct variant {
    struct prompt_version *version;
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

static struct str read_file(const struct prompt_cache *cache, struct str name, size_t max_chars,
                            struct arena *arena)
{
    AUTO(buf_release) struct buf content = {0};
    read_start(cache, name, UTF8_MAX_BYTES * (max_chars + 2), &content);
    struct str whole = unicode_trim(buf_str(&content));
    struct str kept = utf8_first_chars(whole, max_chars);
    if (str_contains(kept, STR("\0"))) {
        log_warning("prompt file left out", LOG_STR("agent", cache->manifest->id),
                    LOG_STR("file", name), LOG_TEXT("cause", "it is not UTF-8 text"));
        return STR("");
    }
    if (kept.len < whole.len)
        log_warning("prompt file cut short", LOG_STR("agent", cache->manifest->id),
                    LOG_STR("file", name), LOG_INT("characters", max_chars));
    return ARENA_CONCAT(arena, kept,
                        kept.len && kept.len < whole.len ? STR("\n[cut short]") : STR(""));
}

static void add_paragraph(struct buf *out, struct str text)
{
    if (text.len) {
        json_add_escaped(out, text);
        buf_add(out, STR("\\n\\n"));
    }
}

static struct prompt_version *read_version(const struct prompt_cache *cache, bool with_private)
{
    const struct prompt *prompt = &cache->manifest->prompt;
    struct prompt_version *version = NEW(struct prompt_version);
    AUTO(arena_release) struct arena scratch = {0};
    size_t left = prompt->max_total_chars;
    add_paragraph(&version->encoded, prompt->text);
    VEC_EACH (file, &prompt->files) {
        if (file->is_private && !with_private)
            continue;
        struct str text = read_file(cache, file->name, size_min(file->max_chars, left),
                                    file->is_private ? &version->arena : &scratch);
        if (file->is_private)
            *VEC_PUSH(&version->arena, &version->private_files) =
                (struct private_file){file->name, text};
        else
            version->public_hash = hash_str(text, version->public_hash + 1);
        add_paragraph(&version->encoded,
                      text.len ? ARENA_CONCAT(&scratch, STR("## "), file->name) : text);
        add_paragraph(&version->encoded, text);
        for (; text.len && left; left--)
            utf8_next(&text);
    }
    return version;
}

void prompt_hold(struct prompt_version **holder, struct prompt_version *version)
{
    struct prompt_version *old = *holder;
    *holder = version;
    if (version)
        version->holders++;
    if (!old || --old->holders)
        return;
    buf_release(&old->encoded);
    arena_release(&old->arena);
    free(old);
}

struct prompt_version *prompt_current(struct prompt_cache *cache, const struct turn_request *turn)
{
    bool with_private = turn->trusted && !turn->to_room;
    struct variant *variant = &cache->variants[with_private];
    uint64_t stamp = stamp_files(cache, with_private);
    if (stamp != variant->stamp) {
        prompt_hold(&variant->version, read_version(cache, with_private));
        variant->stamp = stamp;
    }
    variant->version->holders++;
    return variant->version;
}

struct str prompt_encoded(const struct prompt_version *version)
{
    return buf_str(&version->encoded);
}

static bool is_line_end(struct str text, size_t at)
{
    return at == text.len || text.ptr[at] == '\n';
}

static bool is_line_start(struct str text, size_t at)
{
    return at == 0 || text.ptr[at - 1] == '\n';
}

/* Leaves of each what lies between the lines that both start with and those that both end with. */
static void trim_common_lines(struct str *a, struct str *b)
{
    size_t head = 0;
    for (size_t i = 0;; i++) {
        head = is_line_end(*a, i) && is_line_end(*b, i) ? i : head;
        if (i == a->len || i == b->len || a->ptr[i] != b->ptr[i])
            break;
    }
    *a = str_skip(*a, head);
    *b = str_skip(*b, head);
    size_t tail = 0;
    for (size_t i = 0;; i++) {
        tail = is_line_start(*a, a->len - i) && is_line_start(*b, b->len - i) ? i : tail;
        if (i == a->len || i == b->len || a->ptr[a->len - i - 1] != b->ptr[b->len - i - 1])
            break;
    }
    *a = unicode_trim(str_first(*a, a->len - tail));
    *b = unicode_trim(str_first(*b, b->len - tail));
}

static void tell_change(struct buf *out, const struct private_file *now, struct str gone)
{
    struct str added = now->text;
    trim_common_lines(&gone, &added);
    if (!gone.len && !added.len)
        return;
    buf_printf(out, "%s%s has changed.", out->len ? "\n" : "", now->name.ptr);
    if (gone.len + added.len > now->text.len) {
        buf_printf(out, " All that it now holds:\n%s", str_or(now->text, STR("nothing")).ptr);
        return;
    }
    if (gone.len)
        buf_printf(out, " Removed:\n%.*s\n", STR_ARG(gone));
    if (added.len)
        buf_printf(out, "%sAdded:\n%.*s", gone.len ? "" : " ", STR_ARG(added));
}

bool prompt_tell_changes(struct buf *out, const struct prompt_version *known,
                         const struct prompt_version *now)
{
    if (known->public_hash != now->public_hash ||
        known->private_files.count != now->private_files.count)
        return false;
    for (size_t i = 0; i < now->private_files.count; i++)
        tell_change(out, &now->private_files.items[i], known->private_files.items[i].text);
    return true;
}
