/* Whatever a session's file holds, it is refused or can be appended to. An append loses nothing
 * that could be read before it, and one that a crash cuts short is there whole or not at all. */
#include "tests/fuzz/fuzz.h"

#include "engine/sessions/message_line.h"
#include "engine/sessions/session_file.h"
#include "stdlib/base/file.h"
#include "stdlib/base/hash.h"

#include <unistd.h>

/* The byte 0xff stands for a run of letters, so that a short input can fill several pages. */
enum { RUN_BYTES = 9000, MOST_RUNS = 16 };

static int make_file(struct str input)
{
    struct error error;
    AUTO(buf_release) struct buf text = {0};
    for (size_t i = 0, runs = 0; i < input.len; i++) {
        bool is_run = input.ptr[i] == '\xff' && runs++ < MOST_RUNS;
        size_t count = is_run ? RUN_BYTES : 1;
        memset(buf_reserve(&text, count), is_run ? 'x' : input.ptr[i], count);
        buf_advance(&text, count);
    }
    int fd = fd_from_bytes(buf_str(&text), &error);
    REQUIRE(fd >= 0);
    return fd;
}

/* The lines come newest first. */
static bool load(int fd, struct arena *arena, struct session_file *file, struct strs *lines)
{
    struct error error;
    *file = (struct session_file){.fd = fd, .name = STR("session.jsonl")};
    if (!session_file_read_header(file, arena, &error) || !session_file_find_end(file, &error))
        return false;
    uint64_t cursor = 0;
    do {
        struct store_answer page = {0};
        REQUIRE(session_file_read(file, cursor, arena, &page, &error));
        REQUIRE(!cursor || page.cursor < cursor);
        VEC_EACH (line, &page.lines)
            strs_push(arena, lines, *line);
        cursor = page.cursor;
    } while (cursor);
    return true;
}

/* How many lines the file has besides the earlier ones, all of which it must still have. */
static size_t count_added(int fd, const struct strs *earlier, struct arena *arena)
{
    struct session_file file;
    struct strs lines = {0};
    REQUIRE(load(fd, arena, &file, &lines) && lines.count >= earlier->count);
    size_t added = lines.count - earlier->count;
    for (size_t i = 0; i < earlier->count; i++)
        REQUIRE(str_eq(lines.items[added + i], earlier->items[i]));
    return added;
}

static void rewrite(struct str line, struct arena *arena)
{
    struct error error;
    struct message message;
    AUTO(buf_release) struct buf once = {0};
    AUTO(buf_release) struct buf twice = {0};
    if (!message_read_line(&message, line, arena, &error))
        return;
    message_put_line(&once, &message);
    REQUIRE(message_read_line(&message, buf_str(&once), arena, &error));
    message_put_line(&twice, &message);
    REQUIRE(str_eq(buf_str(&once), buf_str(&twice)) && !str_contains(buf_str(&once), STR("\n")));
}

void fuzz_one(struct str input)
{
    struct error error;
    struct session_file file;
    struct strs lines = {0};
    AUTO(arena_release) struct arena arena = {0};
    AUTO(fd_close) int fd = make_file(input);
    if (!load(fd, &arena, &file, &lines))
        return;
    VEC_EACH (line, &lines)
        rewrite(*line, &arena);

    struct store_order order = {.verb = STORE_APPEND, .session = STR("agent:main:main")};
    strs_push(&arena, &order.lines, STR("{\"role\":\"user\",\"text\":\"}\"}"));
    strs_push(&arena, &order.lines, STR("{\"role\":\"assistant\",\"calls\":[{}]}"));
    REQUIRE(session_file_append(&file, &order, &error));
    REQUIRE(count_added(fd, &lines, &arena) == order.lines.count);

    uint64_t written = (uint64_t)(lseek(fd, 0, SEEK_END) - file.end);
    REQUIRE(ftruncate(fd, file.end + (off_t)(hash_str(input, 0) % written)) == 0);
    size_t added = count_added(fd, &lines, &arena);
    REQUIRE(added == 0 || added == order.lines.count);
}
