/* memory_get: a note, or lines of a memory file. */
#include "engine/tools/memory/inquiry.h"

static void finish(struct inquiry *inquiry)
{
    AUTO(buf_release) struct buf json = {0};
    VEC_EACH (hit, &inquiry->hits)
        inquiry_put_hit(&json, hit);
    tool_succeed(inquiry->run, buf_str(&json));
}

static uint32_t line_number(const struct tool_run *run, const char *name)
{
    return (uint32_t)size_min((size_t)json_get_int(run->arguments, name, 0), UINT32_MAX);
}

static void get(struct tool_run *run)
{
    struct inquiry *inquiry = inquiry_new(run, MEMORY_GET, finish);
    inquiry->order.path = json_get_str(run->arguments, "path");
    inquiry->order.first_line = line_number(run, "from");
    inquiry->order.line_count = line_number(run, "lines");
    inquiry_send(inquiry, inquiry_memory_of(inquiry->order.path));
}

const struct tool memory_get_tool = {
    .spec = &memory_get_spec,
    .effect = TOOL_READS,
    .run = get,
};
