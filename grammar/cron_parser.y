/* The grammar of a cron expression. What a field means depends on how many there are, so the
 * actions only collect located terms. */

%require "3.6"
%expect 0
%define api.pure full
%define api.prefix {cron_yy}
%define api.header.include {"grammar/cron_parser.gen.h"}
%define api.token.prefix {CRON_}
%define api.value.type union
%define api.location.type {struct span}
%define parse.error custom
%locations
%param {struct cron_reader *reader}

%code requires {
#include "grammar/cron_reader.h"
}

%code {
#define YYLLOC_DEFAULT(result, rhs, count) \
    ((result) = (struct span){0, YYRHSLOC(rhs, (count) ? 1 : 0).begin, YYRHSLOC(rhs, count).end})
#define cron_yylex(value, span, reader) cron_scan(span, (reader)->scanner)
#define cron_yyerror(span, reader, message) cron_fail(reader, *(span), message, NULL)
}

%initial-action {
    @$ = (struct span){0};
    (void)yynerrs;
}

%token END 0
%token GAP   /* between two fields */
%token VALUE /* a number or a name */
%token MACRO STRAY

%nterm <struct cron_term> term range

%%

schedule
    : %empty
    | fields
    | MACRO                 { reader->macro = @1; }
    ;

fields
    : list                  { reader->field_count++; }
    | fields GAP list       { reader->field_count++; }
    ;

list
    : term                  { cron_add_term(reader, $1, @1); }
    | list ',' term         { cron_add_term(reader, $3, @3); }
    ;

term
    : range
    | range '/' VALUE       { $$ = $1; $$.step = @3; }
    ;

range
    : '*'                   { $$ = (struct cron_term){0}; }
    | VALUE                 { $$ = (struct cron_term){.first = @1}; }
    | VALUE '-' VALUE       { $$ = (struct cron_term){.first = @1, .last = @3}; }
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, struct cron_reader *reader)
{
    yysymbol_kind_t found = yypcontext_token(context);
    yysymbol_kind_t expected[YYNTOKENS] = {YYSYMBOL_YYEMPTY};
    yypcontext_expected_tokens(context, expected, YYNTOKENS);
    const char *message = "this cannot stand here in a schedule";
    if (found == YYSYMBOL_STRAY)
        message = "a schedule cannot hold this character";
    else if (reader->macro.end)
        message = "nothing can follow a word such as @daily";
    else if (expected[0] != YYSYMBOL_YYEOF)
        message = "a value is missing here";
    cron_fail(reader, *yypcontext_location(context), message,
              "a field is '*' or a list such as 1,10-20,30-59/5, without spaces");
    return 0;
}
