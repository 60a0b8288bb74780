#include "engine/tools/mcp/result.h"

static bool attach_picture(struct tool_run *run, struct str type, struct str base64)
{
    bool known = str_is(type, "image/png") || str_is(type, "image/jpeg") ||
                 str_is(type, "image/gif") || str_is(type, "image/webp");
    if (!known || !base64.len || base64.len > TOOL_PICTURE_MAX_BASE64)
        return false;
    *VEC_PUSH(&run->arena, &run->images) = (struct image){type, base64};
    return true;
}

static void add_block(struct tool_run *run, struct buf *out, struct json_object *block)
{
    struct json_object *resource = json_get(block, "resource");
    block = resource ? resource : block;
    struct str type = json_get_str(block, "mimeType");
    struct str uri = json_get_str(block, "uri");
    struct str bytes = str_or(json_get_str(block, "data"), json_get_str(block, "blob"));
    if (out->len)
        buf_add_char(out, '\n');
    if (uri.len)
        buf_printf(out, "[%s]%s", uri.ptr, json_get(block, "text") ? "\n" : "");
    if (bytes.len)
        buf_printf(out, attach_picture(run, type, bytes) ? "[%s]" : "[%s, not shown]",
                   str_or(type, STR("binary data")).ptr);
    buf_add(out, json_get_str(block, "text"));
}

void mcp_result_deliver(struct tool_run *run, struct json_object *result)
{
    AUTO(buf_release) struct buf out = {0};
    struct json_object *content = json_get(result, "content");
    for (size_t i = 0; i < json_count(content); i++)
        add_block(run, &out, json_at(content, i));
    struct str text = str_or(buf_str(&out), json_text(json_get(result, "structuredContent")));
    if (json_get_bool(result, "isError"))
        tool_fail(run, "%.*s", STR_ARG(text));
    else
        tool_succeed(run, text);
}
