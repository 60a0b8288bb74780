#include "engine/tools/mcp/result.h"

#include "engine/text/base64.h"
#include "engine/text/image.h"

/* The bytes decide, since a provider refuses a whole request for one mislabelled picture. Returns
 * its type, or nothing if it is no picture that a model takes. */
static struct str attach_picture(struct tool_run *run, struct str base64)
{
    AUTO(buf_release) struct buf bytes = {0};
    if (base64.len > TOOL_PICTURE_MAX_BASE64 || !base64_decode(&bytes, base64))
        return STR("");
    struct str type = image_media_type(buf_str(&bytes));
    if (type.len)
        *VEC_PUSH(&run->arena, &run->pictures) =
            part_picture(type, base64_text(&run->arena, buf_str(&bytes)));
    return type;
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
    struct str shown_as = attach_picture(run, bytes);
    if (shown_as.len)
        buf_printf(out, "[%s]", shown_as.ptr);
    else if (bytes.len)
        buf_printf(out, "[%s, not shown]", str_or(type, STR("binary data")).ptr);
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
