/* Prints a file from its layouts. New text follows the file's own habits: its quotes, its indents,
 * its line ends and its trailing commas. No comment is lost, even if what it stood in is. */
#include "compiler/fix/layout.h"

#include "grammar/json5_literal.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

struct printer {
    struct layouts *layouts;
    struct arena arena;
    struct str line_end;
    struct str indent_step;
    char quote;
    bool quotes_keys;
};

/* A member or an item, ready but for its comma. */
struct piece {
    struct str lead;
    struct str body;
    struct str before_comma;
    struct str after_comma;
    struct strs comments; /* of removed text, to stand on lines of their own before the lead */
};

/* A container that is being printed. */
struct block {
    VEC(struct piece) pieces;
    struct strs comments; /* that wait for the next piece */
    struct str indent;    /* of its members */
    struct str gap;       /* the lead of a new member */
    bool is_tall;
    bool ends_in_comma;
};

static struct str print_value(struct printer *printer, const struct slot *slot);
static struct piece print_new_member(struct printer *printer, const struct block *block,
                                     const struct ast *node);

static struct sources *sources_of(const struct printer *printer)
{
    return &printer->layouts->config->sources;
}

static struct str text_of(const struct printer *printer, const struct slot *slot, uint32_t begin,
                          uint32_t end)
{
    return source_text(sources_of(printer), (struct span){slot->written->file, begin, end});
}

static bool has_line_end(struct str text)
{
    return memchr(str_ptr(text), '\n', text.len) || memchr(str_ptr(text), '\r', text.len);
}

static struct str joined(struct printer *printer, struct str a, struct str b)
{
    return ARENA_CONCAT(&printer->arena, a, b);
}

static struct str leading_blanks(struct str text)
{
    size_t len = 0;
    while (len < text.len && (text.ptr[len] == ' ' || text.ptr[len] == '\t'))
        len++;
    return str_first(text, len);
}

/* Of the line on which a slot starts. */
static struct str indent_of(const struct printer *printer, const struct slot *slot)
{
    struct span key = {slot->written->file, slot->written->key_begin, slot->written->key_begin};
    return leading_blanks(source_text(sources_of(printer), source_line(sources_of(printer), key)));
}

/* A line after a backslash is part of a string, and stays as it is. */
static struct str reindent(struct printer *printer, struct str text, struct str from, struct str to)
{
    AUTO(buf_release) struct buf out = {0};
    struct str line;
    while (str_cut(text, '\n', &line, &text)) {
        buf_add(&out, line);
        buf_add_char(&out, '\n');
        bool continues = str_ends_with(line, STR("\\")) || str_ends_with(line, STR("\\\r"));
        if (!continues && !has_line_end(str_first(text, 1)) && str_consume(&text, from))
            buf_add(&out, to);
    }
    return joined(printer, buf_str(&out), line);
}

static struct str quoted(struct printer *printer, struct str text, char quote)
{
    AUTO(buf_release) struct buf out = {0};
    if (memchr(str_ptr(text), '\'', text.len))
        quote = '"';
    json_add_escaped(&out, text);
    return arena_printf(&printer->arena, "%c%s%c", quote, buf_str(&out).ptr, quote);
}

static bool is_quoted(struct str text)
{
    return str_starts_with(text, STR("\"")) || str_starts_with(text, STR("'"));
}

static struct str print_scalar(struct printer *printer, const struct ast *node, char quote)
{
    if (ast_is(node, AST_STRING))
        return quoted(printer, ast_written(node), quote);
    return ast_is(node, AST_BOOL) ? str_from(ast_bool(node, false) ? "true" : "false")
                                  : str_from(node->text);
}

static struct str print_key(struct printer *printer, const struct ast *node)
{
    struct str key = ast_key(node);
    bool is_bare = !printer->quotes_keys && json5_is_identifier(key);
    return is_bare ? key : quoted(printer, key, printer->quote);
}

static void keep_comments(struct printer *printer, struct block *block, const struct slot *slot,
                          uint32_t begin, uint32_t end)
{
    const struct source *source = source_of(sources_of(printer), ast_span(slot->written));
    for (uint32_t i = source_first_comment(source, begin);
         i < source->comments.count && source->comments.items[i].begin < end; i++)
        strs_push(&printer->arena, &block->comments,
                  source_text(sources_of(printer), source->comments.items[i]));
}

/* Keeps the comments of a removed slot, between two offsets, less those that move elsewhere. */
static void keep_removed_comments(struct printer *printer, struct block *block,
                                  const struct slot *slot, uint32_t begin, uint32_t end)
{
    if (slot->is_moved)
        return;
    for (uint32_t i = 0; slot->inner && i < slot->inner->slots.count; i++) {
        const struct slot *inner = &slot->inner->slots.items[i];
        keep_comments(printer, block, slot, begin, inner->lead);
        keep_removed_comments(printer, block, inner, inner->lead, inner->tail_end);
        begin = inner->tail_end;
    }
    keep_comments(printer, block, slot, begin, end);
}

static void add_piece(struct printer *printer, struct block *block, struct piece piece)
{
    VEC_EACH (comment, &piece.comments)
        strs_push(&printer->arena, &block->comments, *comment);
    piece.comments = block->comments;
    block->comments = (struct strs){0};
    *VEC_PUSH(&printer->arena, &block->pieces) = piece;
}

static struct piece print_slot(struct printer *printer, const struct slot *slot)
{
    const struct ast *written = slot->written;
    uint32_t comma = slot->comma ? slot->comma : written->end;
    return (struct piece){
        .lead = text_of(printer, slot, slot->lead, written->key_begin),
        .body = joined(printer, text_of(printer, slot, written->key_begin, written->begin),
                       print_value(printer, slot)),
        .before_comma = text_of(printer, slot, written->end, comma),
        .after_comma = text_of(printer, slot, comma + (slot->comma != 0), slot->tail_end),
    };
}

static bool starts_line(struct str text)
{
    return has_line_end(str_first(str_skip(text, leading_blanks(text).len), 1));
}

struct assembly {
    struct buf text;
    bool in_line_comment;
};

static void assemble(struct assembly *assembly, struct str new_line, struct str text)
{
    if (assembly->in_line_comment && !starts_line(text)) {
        buf_add(&assembly->text, new_line);
        text = str_skip(text, leading_blanks(text).len);
    }
    buf_add(&assembly->text, text);
    assembly->in_line_comment = false;
}

static void assemble_comments(struct printer *printer, struct assembly *assembly,
                              struct str new_line, const struct strs *comments)
{
    VEC_EACH (comment, comments) {
        assemble(assembly, new_line, joined(printer, new_line, *comment));
        assembly->in_line_comment = true;
    }
}

static struct str finish_block(struct printer *printer, const struct block *block, char opener,
                               struct str closing)
{
    struct str new_line = joined(printer, printer->line_end, block->indent);
    struct assembly assembly = {0};
    buf_add_char(&assembly.text, opener);
    VEC_EACH (piece, &block->pieces) {
        bool is_last = piece + 1 == block->pieces.items + block->pieces.count;
        assemble_comments(printer, &assembly, new_line, &piece->comments);
        assemble(&assembly, new_line, piece->lead);
        buf_add(&assembly.text, piece->body);
        buf_add(&assembly.text, piece->before_comma);
        buf_add(&assembly.text, !is_last || block->ends_in_comma ? STR(",") : STR(""));
        buf_add(&assembly.text, piece->after_comma);
        assembly.in_line_comment = str_contains(piece->after_comma, STR("//"));
    }
    assemble_comments(printer, &assembly, new_line, &block->comments);
    bool is_empty = assembly.text.len == 1 && unicode_trim(closing).len == 1;
    assemble(&assembly, new_line, is_empty ? unicode_trim(closing) : closing);
    struct str text = arena_copy(&printer->arena, buf_str(&assembly.text));
    buf_release(&assembly.text);
    return text;
}

static struct block new_block(struct printer *printer, bool is_tall, struct str indent)
{
    struct str gap = is_tall ? joined(printer, printer->line_end, indent) : STR(" ");
    return (struct block){.is_tall = is_tall, .indent = indent, .gap = gap};
}

static struct str print_new_value(struct printer *printer, const struct block *outer,
                                  const struct ast *node)
{
    if (ast_kind(node) < AST_ARRAY)
        return print_scalar(printer, node, printer->quote);
    struct block block =
        new_block(printer, outer->is_tall, joined(printer, outer->indent, printer->indent_step));
    block.ends_in_comma = outer->ends_in_comma && outer->is_tall;
    AST_EACH (child, node)
        add_piece(printer, &block, print_new_member(printer, &block, child));
    bool is_object = ast_is(node, AST_OBJECT);
    return finish_block(printer, &block, is_object ? '{' : '[',
                        joined(printer, outer->gap, is_object ? STR("}") : STR("]")));
}

/* A moved member as it was written, under its new key. */
static struct piece print_renamed(struct printer *printer, const struct slot *slot,
                                  const struct ast *node)
{
    struct piece piece = print_slot(printer, slot);
    if (!str_eq(ast_key(node), ast_key(slot->written)))
        piece.body = joined(printer, print_key(printer, node),
                            str_skip(piece.body, json5_key_length(piece.body)));
    return piece;
}

static struct piece print_new_member(struct printer *printer, const struct block *block,
                                     const struct ast *node)
{
    if (ast_has(node, AST_SYNTHETIC)) {
        struct str key = node->key ? joined(printer, print_key(printer, node), STR(": ")) : STR("");
        return (struct piece){.lead = block->gap,
                              .body = joined(printer, key, print_new_value(printer, block, node))};
    }
    const struct slot *slot = layout_slot_of(printer->layouts, node);
    struct piece piece = print_renamed(printer, slot, node);
    struct block lead = {0};
    keep_comments(printer, &lead, slot, slot->lead, slot->written->key_begin);
    piece.comments = lead.comments;
    piece.lead = block->gap;
    piece.body = reindent(printer, piece.body, indent_of(printer, slot), block->indent);
    return piece;
}

static void add_slot(struct printer *printer, struct block *block, const struct slot *slot)
{
    uint32_t first = block->pieces.count;
    if (!slot->is_removed)
        add_piece(printer, block, print_slot(printer, slot));
    else
        keep_removed_comments(printer, block, slot, slot->lead, slot->tail_end);
    VEC_EACH (node, &slot->followers) {
        bool stays =
            !ast_has(*node, AST_SYNTHETIC) && layout_slot_of(printer->layouts, *node) == slot;
        add_piece(printer, block,
                  stays ? print_renamed(printer, slot, *node)
                        : print_new_member(printer, block, *node));
    }
    /* What takes a member's place takes the blank lines before it too. */
    struct str lead = text_of(printer, slot, slot->lead, slot->written->key_begin);
    if (first < block->pieces.count && !unicode_trim(lead).len)
        block->pieces.items[first].lead = lead;
}

static struct str print_container(struct printer *printer, const struct slot *outer)
{
    const struct layout *layout = outer->inner;
    const struct ast *written = outer->written;
    const struct slot *first = layout->slots.items;
    const struct slot *last = first ? first + layout->slots.count - 1 : NULL;
    struct str first_lead =
        first ? text_of(printer, outer, first->lead, first->written->key_begin) : STR(" ");
    struct str closing =
        text_of(printer, outer, last ? last->tail_end : written->begin + 1, written->end);
    bool is_tall = has_line_end(first ? first_lead : closing);
    struct block block = new_block(
        printer, is_tall,
        first && is_tall ? indent_of(printer, first)
                         : joined(printer, indent_of(printer, outer), printer->indent_step));
    block.ends_in_comma = last && last->comma;
    VEC_EACH (slot, &layout->slots)
        add_slot(printer, &block, slot);
    VEC_EACH (node, &layout->additions)
        add_piece(printer, &block, print_new_member(printer, &block, *node));
    struct piece *opening = block.pieces.items;
    if (opening && !unicode_trim(opening->lead).len && !unicode_trim(first_lead).len)
        opening->lead = first || !is_tall ? first_lead : block.gap;
    if (!first && closing.len == 1)
        closing = joined(printer, STR(" "), closing);
    return finish_block(printer, &block, ast_is(written, AST_OBJECT) ? '{' : '[', closing);
}

static struct str print_value(struct printer *printer, const struct slot *slot)
{
    struct str text = text_of(printer, slot, slot->written->begin, slot->written->end);
    if (slot->scalar)
        return print_scalar(printer, slot->scalar, *(is_quoted(text) ? text.ptr : &printer->quote));
    return slot->inner ? print_container(printer, slot) : text;
}

static void detect_style(struct printer *printer, const struct slot *root, struct str text)
{
    const struct slot first = {.written = ast_first(root->written)};
    printer->line_end = str_contains(text, STR("\r\n")) ? STR("\r\n") : STR("\n");
    printer->quote = str_contains(text, STR("'")) && !str_contains(text, STR("\"")) ? '\'' : '"';
    printer->indent_step = str_or(first.written ? indent_of(printer, &first) : STR(""), STR("  "));
    const struct ast *member = first.written;
    while (member && !member->key)
        member = ast_first(member);
    /* Quotes are right in plain JSON too, so they are the choice where nothing tells. */
    printer->quotes_keys = !member || is_quoted(str_skip(text, member->key_begin));
}

void layout_print(struct layouts *layouts, uint32_t file, struct buf *out)
{
    const struct slot *root = layouts->roots[file - 1];
    struct str text = buf_str(&layouts->config->sources.files.items[file - 1]->text);
    struct printer printer = {.layouts = layouts};
    detect_style(&printer, root, text);
    buf_add(out, str_first(text, root->written->begin));
    buf_add(out, print_value(&printer, root));
    buf_add(out, str_skip(text, root->written->end));
    arena_release(&printer.arena);
}
