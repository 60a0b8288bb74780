/* The grammar of JSON5. The rules that name a mistake let parsing go on with the tree in shape.
 * json5_next_token() sees to it that brackets pair up, so recovery never leaves a container. */

%require "3.6"
%expect 0
%define api.pure full
%define api.prefix {json5_yy}
%define api.header.include {"grammar/json5_parser.gen.h"}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {struct span}
%define parse.error custom
%locations
%param {struct json5_reader *reader}

%code requires {
#include "grammar/json5_reader.h"
}

%code {
/* No action needs more than where a rule starts, or for an empty one, the token before it. */
#define YYLLOC_DEFAULT(result, rhs, count) \
    ((result) = YYRHSLOC(rhs, (count) ? 1 : 0))
#define json5_yylex(value, span, reader) json5_next_token(reader, span)
#define json5_yyerror(span, reader, message) json5_mistake(reader, *(span), message)
}

%initial-action {
    @$ = (struct span){reader->source->number, 0, 0};
    (void)yynerrs;
}

%token END 0
%token STRING INTEGER NUMBER
%token NAME    /* an identifier in plain ASCII */
%token WORD    /* any other text without quotes */
%token DAMAGED /* a string whose quotes are wrong */

/* json5_next_token() reports or keeps these, and does not pass them on. */
%token COMMENT OPEN_COMMENT HASH_COMMENT OPEN_STRING CURLY_STRING

%nterm <struct ast *> value container object_start members member array_start items
%nterm <struct json5_key *> key

%%

document
    : root
    | root error                    { YYACCEPT; }
    ;

root
    : value                         { reader->document.root = $1; }
    ;

value
    : container
    | STRING                        { $$ = json5_string(reader, @1); }
    | INTEGER                       { $$ = json5_number(reader, @1, AST_INTEGER); }
    | NUMBER                        { $$ = json5_number(reader, @1, 0); }
    | NAME                          { $$ = json5_word(reader, @1); }
    | WORD                          { $$ = json5_word(reader, @1); }
    | DAMAGED                       { $$ = json5_damaged(reader, @1); }
    ;

container
    : object_start '}'              { $$ = json5_close($1, @2); }
    | members '}'                   { $$ = json5_close($1, @2); }
    | members ',' '}'               { $$ = json5_close($1, @3); }
    | array_start ']'               { $$ = json5_close($1, @2); }
    | items ']'                     { $$ = json5_close($1, @2); }
    | items ',' ']'                 { $$ = json5_close($1, @3); }
    ;

object_start
    : '{'                           { $$ = ast_new(reader->pool, AST_OBJECT, @1); }
    ;

members
    : object_start member           { $$ = json5_add_member(reader, $1, $2); }
    | members ',' member            { $$ = json5_add_member(reader, $1, $3); }
    | members no_comma member       { $$ = json5_add_member(reader, $1, $3); }
    | object_start error            { $$ = json5_add_member(reader, $1, NULL); }
    | members ',' error             { $$ = json5_add_member(reader, $1, NULL); }
    | members error                 { $$ = json5_add_member(reader, $1, NULL); }
    ;

member
    : key ':' value                 { $$ = json5_member($1, $3); }
    | key ':' error                 { $$ = json5_member($1, json5_damaged(reader, @2)); }
    | key no_colon value            { $1->suspect = true; $$ = json5_member($1, $3); }
    | key error                     { $$ = NULL; (void)$1; }
    | no_key container              { $$ = NULL; (void)$2; }
    ;

key
    : STRING                        { $$ = json5_quoted_key(reader, @1); }
    | NAME                          { $$ = json5_bare_key(reader, @1, true); }
    | bare_key                      { $$ = json5_bare_key(reader, @1, false); }
    ;

bare_key
    : WORD | INTEGER | NUMBER | DAMAGED
    ;

array_start
    : '['                           { $$ = ast_new(reader->pool, AST_ARRAY, @1); }
    ;

items
    : array_start value             { $$ = json5_add_item(reader, $1, $2); }
    | items ',' value               { $$ = json5_add_item(reader, $1, $3); }
    | items no_comma value          { $$ = json5_add_item(reader, $1, $3); }
    | array_start error
    | items ',' error
    | items error
    ;

no_comma
    : %empty                        { json5_missing_comma(reader, yylloc); }
    ;

no_colon
    : %empty                        { json5_mistake(reader, @0, "expected ':' after this key"); }
    ;

no_key
    : %empty                        { json5_mistake(reader, yylloc, "expected a key"); }
    ;

%%

static bool expects(const yypcontext_t *context, yysymbol_kind_t kind)
{
    yysymbol_kind_t expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);
    for (int i = 0; i < count; i++) {
        if (expected[i] == kind)
            return true;
    }
    return false;
}

static const char *describe(const yypcontext_t *context, const struct json5_reader *reader)
{
    if (reader->document.root)
        return "unexpected text after the end of the top-level value";
    if (yypcontext_token(context) == YYTRANSLATE(TOKEN_END))
        return "the file holds no value";
    if (expects(context, YYTRANSLATE(':')))
        return "expected ':' and a value";
    if (expects(context, YYTRANSLATE(',')))
        return "expected ',' or a closing bracket";
    return expects(context, YYTRANSLATE('}')) ? "expected a key" : "expected a value";
}

static int yyreport_syntax_error(const yypcontext_t *context, struct json5_reader *reader)
{
    /* Text after the end most often means that a bracket closed too much. */
    reader->document.structure_lost |= reader->document.root != NULL;
    json5_mistake(reader, *yypcontext_location(context), describe(context, reader));
    return 0;
}
