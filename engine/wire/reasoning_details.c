#include "engine/wire/reasoning_details.h"

#include "stdlib/base/alloc.h"
#include "stdlib/base/buf.h"

#include <json-c/linkhash.h>

static bool continues(struct json_object *detail, struct json_object *fragment)
{
    struct str type = json_get_str(fragment, "type");
    return type.len && !str_is(type, "reasoning.encrypted") &&
           str_eq(type, json_get_str(detail, "type")) &&
           json_get_int(detail, "index", 0) == json_get_int(fragment, "index", 0);
}

struct json_object *reasoning_details_join(struct json_object *fragments)
{
    struct json_object *joined = allocated(json_object_new_array());
    for (size_t i = 0, end = 0; i < json_count(fragments); i = end) {
        struct json_object *detail = json_object_get(json_at(fragments, i));
        const char *words =
            str_is(json_get_str(detail, "type"), "reasoning.summary") ? "summary" : "text";
        AUTO(buf_release) struct buf text = {0};
        buf_add(&text, json_get_str(detail, words));
        for (end = i + 1; end < json_count(fragments) && continues(detail, json_at(fragments, end));
             end++) {
            buf_add(&text, json_get_str(json_at(fragments, end), words));
            json_object_object_foreach (json_at(fragments, end), key, value) {
                if (json_str(value).len)
                    json_object_object_add(detail, key, json_object_get(value));
            }
        }
        if (text.len)
            json_object_object_add(detail, words,
                                   json_object_new_string_len(text.data, (int)text.len));
        json_object_array_add(joined, detail);
    }
    return joined;
}
