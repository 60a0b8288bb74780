#include "engine/tools/files/patch.h"

#include "engine/text/lines.h"
#include "stdlib/base/unicode.h"

#define BEGIN_MARK "*** Begin Patch"
#define END_MARK "*** End Patch"

struct parser {
    struct arena *arena;
    struct patch *patch;
    struct file_patch *file;
    struct hunk *hunk;
    size_t blank_lines; /* context if more of the hunk follows, and otherwise just spacing */
    size_t hunk_count;
};

static bool start_file(struct parser *parser, struct str line)
{
    static const struct str headers[] = {[PATCH_ADD] = STR_INIT("*** Add File:"),
                                         [PATCH_UPDATE] = STR_INIT("*** Update File:"),
                                         [PATCH_DELETE] = STR_INIT("*** Delete File:")};
    for (enum patch_action action = 0; action < COUNT_OF(headers); action++) {
        if (str_consume(&line, headers[action])) {
            parser->file = VEC_PUSH(parser->arena, parser->patch);
            *parser->file = (struct file_patch){.action = action, .path = unicode_trim(line)};
            parser->hunk = NULL;
            parser->hunk_count++;
            return true;
        }
    }
    return false;
}

static void start_hunk(struct parser *parser, struct str anchor)
{
    parser->hunk = VEC_PUSH(parser->arena, &parser->file->hunks);
    parser->hunk->anchor = anchor;
    parser->blank_lines = 0;
    parser->hunk_count++;
}

static void add_line(struct parser *parser, struct str line)
{
    if (!parser->hunk)
        start_hunk(parser, STR(""));
    for (; parser->blank_lines; parser->blank_lines--)
        strs_push(parser->arena, &parser->hunk->lines,
                  parser->file->action == PATCH_ADD ? STR("+") : STR(" "));
    strs_push(parser->arena, &parser->hunk->lines, line);
}

static bool read_update_line(struct parser *parser, struct str line, struct error *error)
{
    if (!parser->file->hunks.count && str_consume(&line, STR("*** Move to:"))) {
        parser->file->new_path = unicode_trim(line);
    } else if (str_consume(&line, STR("@@"))) {
        start_hunk(parser, str_skip(line, unicode_trim(line).len ? line.ptr[0] == ' ' : line.len));
    } else if (line.ptr[0] == ' ' || line.ptr[0] == '-' || line.ptr[0] == '+') {
        add_line(parser, line);
    } else if (parser->hunk && str_is(unicode_trim(line), "*** End of File")) {
        parser->hunk->at_end = true;
        parser->hunk = NULL;
    } else {
        return error_set(error, "a line of a hunk starts with \" \", \"-\", \"+\" or \"@@\"");
    }
    return true;
}

static bool read_line(struct parser *parser, struct str line, struct error *error)
{
    parser->blank_lines += !line.len;
    if (!line.len)
        return true;
    if (start_file(parser, line))
        return parser->file->path.len || error_set(error, "a path must follow \"File:\"");
    if (!parser->file || parser->file->action == PATCH_DELETE)
        return error_set(error, "expected \"*** Add File:\", \"*** Update File:\" or "
                                "\"*** Delete File:\"");
    if (parser->file->action == PATCH_UPDATE)
        return read_update_line(parser, line, error);
    if (line.ptr[0] != '+')
        return error_set(error, "each line of a new file starts with \"+\"");
    add_line(parser, line);
    return true;
}

static bool check_files(const struct patch *patch, struct error *error)
{
    VEC_EACH (file, patch) {
        if (file->action == PATCH_UPDATE && !file->hunks.count && !file->new_path.len)
            return error_set(error, "the update of %.*s has no hunk", STR_ARG(file->path));
    }
    return patch->count || error_set(error, "the patch names no file");
}

/* Models that learnt the tool as a shell command wrap its input in a here-document. */
static struct str unwrap(struct str text)
{
    text = unicode_trim(text);
    if (str_starts_with(text, STR("<<")) && str_ends_with(text, STR("\nEOF"))) {
        text.len -= strlen("EOF");
        text_take_line(&text);
    }
    return unicode_trim(text);
}

bool patch_parse(struct str text, struct arena *arena, struct patch *patch, struct error *error)
{
    struct parser parser = {.arena = arena, .patch = patch};
    text = unwrap(text);
    if (!str_is(unicode_trim(text_take_line(&text)), BEGIN_MARK))
        return error_set(error, "the first line must be \"" BEGIN_MARK "\"");
    for (size_t number = 2; text.len; number++) {
        struct str line = text_without_ending(text_take_line(&text));
        if (!text.len && str_is(unicode_trim(line), END_MARK))
            return check_files(patch, error);
        if (!read_line(&parser, line, error))
            return error_wrap(error, "line %zu", number);
        if (parser.hunk_count > PATCH_MAX_HUNKS)
            return error_set(error, "it has more than %d files and hunks", PATCH_MAX_HUNKS);
    }
    return error_set(error, "the last line must be \"" END_MARK "\"");
}
