#include "engine/wire/github/rest.h"

#include "engine/net/url.h"
#include "stdlib/base/json_writer.h"

static const struct operation {
    const char *method;
    struct str path;
    struct str values;
} operations[] = {
#define OPERATION(name, method, path, values, view) {method, STR_INIT(path), STR_INIT(values)},
#include "engine/wire/github/operations.def"
#undef OPERATION
};

bool rest_writes(enum github_operation operation)
{
    return strcmp(operations[operation].method, "GET") != 0;
}

/* Its ptr is NULL if it is absent. */
static struct str value_of(const struct github_request *request, struct str name)
{
    VEC_EACH (value, &request->values) {
        if (str_eq(value->name, name))
            return value->value;
    }
    return (struct str){0};
}

/* Returns how many there were, or -1 if one would climb to another endpoint. */
static int add_segments(struct buf *url, struct str text)
{
    int count = 0;
    for (struct str segment; text.len;) {
        str_cut(text, '/', &segment, &text);
        if (str_is(segment, ".."))
            return -1;
        if (!segment.len || str_is(segment, "."))
            continue;
        if (count++)
            buf_add_char(url, '/');
        url_add_escaped(url, segment);
    }
    return count;
}

static bool add_placeholder(struct buf *url, struct str name, struct str value, struct error *error)
{
    uint64_t number = 0;
    int segments = add_segments(url, value);
    if (str_is(name, "repo"))
        return segments == 2 || error_set(error, "\"repo\" must be given as owner/name");
    if (str_is(name, "number"))
        return str_to_uint(value, UINT32_MAX, &number) ||
               error_set(error, "\"number\" is required");
    return segments >= 0 || error_set(error, "\"%.*s\" cannot hold \"..\"", STR_ARG(name));
}

static bool add_path(struct buf *url, const struct github_request *request, struct error *error)
{
    for (struct str rest = operations[request->operation].path, part; rest.len;) {
        bool has_placeholder = str_cut(rest, '{', &part, &rest);
        buf_add(url, part);
        str_cut(rest, '}', &part, &rest);
        if (has_placeholder && !add_placeholder(url, part, value_of(request, part), error))
            return false;
    }
    return true;
}

static bool add_values(struct arena *arena, struct buf *url, struct buf *body,
                       const struct github_request *request, struct error *error)
{
    bool in_body = rest_writes(request->operation);
    for (struct str rest = operations[request->operation].values, word; rest.len;) {
        str_cut(rest, ' ', &word, &rest);
        bool required = str_consume(&word, STR("!"));
        const char *name = arena_copy(arena, word).ptr;
        bool is_labels = str_is(word, "labels") && request->has_labels;
        struct str value =
            is_labels ? strs_join(arena, &request->labels, STR(",")) : value_of(request, word);
        if (required && !value.ptr)
            return error_set(error, "\"%s\" is required", name);
        if (!in_body)
            url_add_parameter(url, name, value);
        else if (is_labels)
            json_put_strs(body, name, &request->labels);
        else if (value.ptr)
            json_put_str(body, name, value);
    }
    return true;
}

bool rest_prepare(struct arena *arena, const struct github_request *request, struct rest_call *call,
                  struct error *error)
{
    AUTO(buf_release) struct buf url = {0};
    AUTO(buf_release) struct buf body = {0};
    json_open_object(&body, NULL);
    if (!add_path(&url, request, error) || !add_values(arena, &url, &body, request, error))
        return false;
    json_close_object(&body);
    *call = (struct rest_call){.method = operations[request->operation].method,
                               .path = arena_copy(arena, buf_str(&url))};
    if (rest_writes(request->operation))
        call->body = arena_copy(arena, buf_str(&body));
    return true;
}
