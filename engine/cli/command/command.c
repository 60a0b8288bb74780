#include "engine/cli/command/command.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/unicode.h"
#include "stdlib/base/vec.h"

#include <ctype.h>
#include <json-c/linkhash.h>
#include <stdlib.h>

int command_fail(const struct error *error)
{
    AUTO(buf_release) struct buf text = {0};
    utf8_add_printable(&text, str_from(error->message));
    fprintf(stderr, "ocl-engine: %s\n", buf_str(&text).ptr);
    return EXIT_FAILURE;
}

/* What senders wrote is in these cells, and must not drive the terminal. */
static struct str cell_text(struct arena *arena, struct json_object *value)
{
    AUTO(buf_release) struct buf text = {0};
    utf8_add_printable(&text, json_object_is_type(value, json_type_string) ? json_str(value)
                                                                           : json_text(value));
    return arena_copy(arena, str_or(buf_str(&text), STR("-")));
}

/* "tokensToday" becomes "TOKENS TODAY". */
static struct str heading(struct arena *arena, struct str key)
{
    AUTO(buf_release) struct buf text = {0};
    for (size_t i = 0; i < key.len; i++) {
        buf_add(&text, isupper((unsigned char)key.ptr[i]) ? STR(" ") : STR(""));
        buf_add_char(&text, (char)toupper((unsigned char)key.ptr[i]));
    }
    return arena_copy(arena, buf_str(&text));
}

static size_t width_of(struct str text)
{
    size_t width = 0;
    for (; text.len; width++)
        utf8_next(&text);
    return width;
}

/* Those of the row that has the most. */
static struct strs column_keys(struct arena *arena, struct json_object *rows)
{
    struct json_object *fullest = json_at(rows, 0);
    for (size_t i = 1; i < json_count(rows); i++) {
        if (json_object_object_length(json_at(rows, i)) > json_object_object_length(fullest))
            fullest = json_at(rows, i);
    }
    struct strs keys = {0};
    struct json_object_iter member;
    json_object_object_foreachC(fullest, member) strs_push(arena, &keys, str_from(member.key));
    return keys;
}

static void print_table(struct json_object *rows)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs keys = column_keys(&arena, rows);
    struct strs cells = {0};
    size_t *widths = ARENA_ARRAY(&arena, size_t, keys.count);
    for (size_t row = 0; row <= json_count(rows); row++) {
        for (size_t i = 0; i < keys.count; i++) {
            struct str cell =
                row ? cell_text(&arena, json_get(json_at(rows, row - 1), keys.items[i].ptr))
                    : heading(&arena, keys.items[i]);
            widths[i] = size_max(widths[i], width_of(cell));
            strs_push(&arena, &cells, cell);
        }
    }
    for (size_t i = 0, column = 0; i < cells.count; i++) {
        bool last = column + 1 == keys.count;
        printf("%s%*s", cells.items[i].ptr,
               last ? 0 : (int)(widths[column] + 2 - width_of(cells.items[i])), last ? "\n" : "");
        column = last ? 0 : column + 1;
    }
}

static void print_answer(struct json_object *answer)
{
    const char *gap = "";
    struct json_object_iter member;
    json_object_object_foreachC(answer, member)
    {
        fputs(gap, stdout);
        gap = "\n";
        if (json_count(member.val))
            print_table(member.val);
        else if (json_object_is_type(member.val, json_type_array))
            printf("%s: none\n", member.key);
        else
            puts(json_str(member.val).ptr);
    }
}

int command_print(const struct options *options, struct str json)
{
    struct error error;
    AUTO(json_release) struct json_object *answer = json_parse_object(json, &error);
    if (!answer)
        return command_fail(&error);
    if (options->json)
        puts(json_text(answer).ptr);
    else
        print_answer(answer);
    return EXIT_SUCCESS;
}
