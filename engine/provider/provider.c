#include "engine/provider/provider.h"

#include "stdlib/base/hash.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>

enum { LONGEST_CALL_ID = 40, SHORT_CALL_ID = 9 };

const struct provider *provider_for(const struct model *model)
{
    static const struct provider *const providers[MODEL_API_UNSUPPORTED + 1] = {
#define PROVIDER(api, name) [api] = &name##_provider,
#include "engine/provider/providers.def"
#undef PROVIDER
    };
    return providers[model->api];
}

void provider_put_text(struct buf *out, const char *key, const struct message *message,
                       bool with_images)
{
    json_put_raw(out, key, STR("\""));
    if (message->speaker.len) {
        json_add_escaped(out, message->speaker);
        buf_add(out, STR(": "));
    }
    json_add_escaped(out, message->text);
    if (message->images.count && !with_images)
        buf_add(out, STR("\\n[A picture was attached, and is not shown here.]"));
    else if (!unicode_trim(message->text).len)
        buf_add(out, STR("[no text]"));
    buf_add_char(out, '"');
}

bool provider_sends_images(const struct model *model, const struct turn_view *turn,
                           const struct message *message)
{
    return message->images.count && turn->current && model->takes_images;
}

bool provider_wrote(const struct model *model, const struct message *message)
{
    struct str writer = message->model;
    return str_consume(&writer, model->provider) && str_consume(&writer, STR("/")) &&
           str_eq(writer, model->id);
}

static bool is_portable_id(struct str id)
{
    for (size_t i = 0; i < id.len; i++) {
        if (!isalnum((unsigned char)id.ptr[i]) && id.ptr[i] != '_' && id.ptr[i] != '-')
            return false;
    }
    return id.len > 0 && id.len <= LONGEST_CALL_ID;
}

void provider_put_call_id(struct buf *out, const char *key, const struct model *model,
                          const struct message *message, struct str id)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    char made[SHORT_CALL_ID];
    if (model->quirks.short_call_ids || !is_portable_id(id)) {
        uint64_t hash = hash_str(id, hash_str(message->turn, 0));
        for (size_t i = 0; i < sizeof made; i++, hash /= sizeof digits - 1)
            made[i] = digits[hash % (sizeof digits - 1)];
        id = (struct str){made, sizeof made};
    }
    json_put_str(out, key, id);
}

struct json_object *provider_call_arguments(const struct tool_call *call)
{
    struct error ignored;
    struct json_object *parsed = json_parse_object(call->arguments, &ignored);
    return parsed ? parsed : allocated(json_object_new_object());
}
