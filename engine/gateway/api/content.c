#include "engine/gateway/api/content.h"

#include "engine/text/base64.h"
#include "engine/text/image.h"
#include "stdlib/base/unicode.h"

#define PDF_TYPE "application/pdf"

enum { NAME_MAX_BYTES = 200 };

static void add_text(struct arena *arena, struct parts *parts, struct str text)
{
    if (text.len)
        *VEC_PUSH(arena, parts) = (struct part){PART_TEXT, .text = arena_copy(arena, text)};
}

/* Takes a data URL, whose media type it gives, or bare base64. */
static bool decode(struct str data, struct str *claimed, struct buf *bytes, struct error *error)
{
    if (str_consume(&data, STR("data:"))) {
        str_cut(data, ',', claimed, &data);
        if (!str_ends_with(*claimed, STR(";base64")))
            return error_set(error, "a data: URL must be in base64");
    } else if (!data.len || str_contains(data, STR("://"))) {
        return error_set(error, "a picture or a file must come in the request, such as in a "
                                "data:image/png;base64 URL; URLs and file ids are not fetched");
    }
    /* The decoder would take a hyphen for the end of the data. */
    return (!str_contains(data, STR("-")) && base64_decode(bytes, data)) ||
           error_set(error, "its data is not valid base64");
}

/* Encoded afresh, since providers refuse the line breaks that the decoder lets pass. */
static bool add_picture(struct arena *arena, struct parts *parts, struct str bytes)
{
    struct str type = image_media_type(bytes);
    if (type.len)
        *VEC_PUSH(arena, parts) = part_picture(type, base64_text(arena, bytes));
    return type.len;
}

static bool read_picture(struct json_object *part, struct arena *arena, struct parts *parts,
                         struct error *error)
{
    struct json_object *url = json_get(part, "image_url");
    struct str claimed;
    AUTO(buf_release) struct buf bytes = {0};
    return decode(str_or(json_str(url), json_get_str(url, "url")), &claimed, &bytes, error) &&
           (add_picture(arena, parts, buf_str(&bytes)) ||
            error_set(error, "its data is not a PNG, JPEG, GIF or WebP picture"));
}

static struct str name_of(struct json_object *file, struct str otherwise, struct arena *arena)
{
    AUTO(buf_release) struct buf name = {0};
    utf8_add_printable(&name, utf8_first_bytes(json_get_str(file, "filename"), NAME_MAX_BYTES));
    return arena_copy(arena, str_or(buf_str(&name), otherwise));
}

static bool read_file(struct json_object *file, struct arena *arena, struct parts *parts,
                      struct error *error)
{
    struct str claimed = STR("");
    AUTO(buf_release) struct buf decoded = {0};
    if (!decode(json_get_str(file, "file_data"), &claimed, &decoded, error))
        return false;
    struct str bytes = buf_str(&decoded);
    if (str_starts_with(bytes, STR("%PDF-"))) {
        *VEC_PUSH(arena, parts) =
            (struct part){PART_FILE, .name = name_of(file, STR("document.pdf"), arena),
                          .media_type = STR(PDF_TYPE), .base64 = base64_text(arena, bytes)};
        return true;
    }
    if (str_starts_with(claimed, STR(PDF_TYPE)))
        return error_set(error, "its data is not a PDF, though its type says so");
    if (add_picture(arena, parts, bytes))
        return true;
    struct str name = name_of(file, STR("a file"), arena);
    if (!utf8_valid(bytes) || str_contains(bytes, STR("\0")))
        return error_set(error, "%s is not a PDF, a picture or text in UTF-8", name.ptr);
    *VEC_PUSH(arena, parts) =
        (struct part){PART_TEXT, .text = ARENA_CONCAT(arena, STR("[Attached: "), name,
                                                      STR(", whose text follows]\n"), bytes,
                                                      STR("\n[End of "), name, STR("]"))};
    return true;
}

static bool read_part(struct json_object *part, struct arena *arena, struct parts *parts,
                      struct error *error)
{
    struct str type = json_get_str(part, "type");
    if (str_is(type, "text") || str_is(type, "input_text") || str_is(type, "output_text"))
        add_text(arena, parts, json_get_str(part, "text"));
    else if (str_is(type, "refusal"))
        add_text(arena, parts, json_get_str(part, "refusal"));
    else if (str_is(type, "image_url") || str_is(type, "input_image"))
        return read_picture(part, arena, parts, error);
    else if (str_is(type, "file"))
        return read_file(json_get(part, "file"), arena, parts, error);
    else if (str_is(type, "input_file"))
        return read_file(part, arena, parts, error);
    else
        return error_set(error, "a part must be text, a picture or a file, not of type \"%.*s\"",
                         STR_ARG(utf8_first_bytes(type, NAME_MAX_BYTES)));
    return true;
}

bool content_read(struct json_object *content, enum unreadable unreadable, struct arena *arena,
                  struct parts *parts, struct error *error)
{
    if (content && !json_object_is_type(content, json_type_string) &&
        !json_object_is_type(content, json_type_array))
        return error_set(error, "content must be a string or a list of parts");
    add_text(arena, parts, json_str(content));
    for (size_t i = 0; i < json_count(content); i++) {
        if (read_part(json_at(content, i), arena, parts, error))
            continue;
        if (unreadable == UNREADABLE_FAILS)
            return error_wrap(error, "part %zu", i);
        add_text(arena, parts, STR("[Something was attached, and is not shown here.]"));
    }
    return true;
}
