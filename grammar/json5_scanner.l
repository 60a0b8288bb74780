/* The tokens of JSON5, and the things that people type in their place. A token is only a span: the
 * parser's actions decode it. Every byte belongs to some token, so scanning never fails.
 * Punctuation takes the indentation after it along, which saves a third of the matches. */

%top{
#include "grammar/json5_parser.gen.h"

/* flex's own code does not meet the warnings that ours does. */
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define YY_DECL int json5_scan(struct span *span, void *yyscanner)
#define YY_USER_ACTION                                                                             \
    span->begin = (uint32_t)(yytext - yyextra->source->text.data);                                 \
    span->end = span->begin + (uint32_t)yyleng;
}

%option reentrant prefix="json5_yy" extra-type="struct json5_reader *"
%option 8bit full never-interactive nodefault noinput nounput noyywrap warn

SPACE_E2    \xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f
WIDE_SPACE  \xc2\xa0|\xe1\x9a\x80|{SPACE_E2}|\xe3\x80\x80|\xef\xbb\xbf
CURLY       \xe2\x80[\x98\x99\x9c-\x9e]

/* The bytes of any other character beyond ASCII. */
WIDE_C2     \xc2[\x80-\x9f\xa1-\xbf]
WIDE_E1     \xe1[\x80-\x99\x9b-\xbf]|\xe1\x9a[\x81-\xbf]
WIDE_E2_80  \xe2\x80[\x8b-\x97\x9a\x9b\x9f-\xa7\xaa-\xae\xb0-\xbf]
WIDE_E2     \xe2[\x82-\xbf]|{WIDE_E2_80}|\xe2\x81[\x80-\x9e\xa0-\xbf]
WIDE_E3     \xe3[\x81-\xbf]|\xe3\x80[\x81-\xbf]
WIDE_EF     \xef[\x80-\xba\xbc-\xbf]|\xef\xbb[\x80-\xbe]
WIDE        [\x80-\xc1\xc3-\xe0\xe4-\xee\xf0-\xff]|{WIDE_C2}|{WIDE_E1}|{WIDE_E2}|{WIDE_E3}|{WIDE_EF}

IN_LINE     [^\r\n\xe2]|\xe2[^\x80\r\n]|\xe2\x80[^\xa8\xa9\r\n]
IN_BLOCK    ([^*]|\*+[^*/])*
ESCAPE      \\(.|\n|\r\n)
DIGITS      0|[1-9][0-9]*
DECIMAL     ({DIGITS}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?
IN_WORD     [^ \t\r\n\v\f{}\[\],:;="'/*#\x80-\xff]|{WIDE}

%%

([ \t\r\n\v\f]|{WIDE_SPACE})+           ;
"//"{IN_LINE}*                          return TOKEN_COMMENT;
"/*"{IN_BLOCK}\*+"/"                    return TOKEN_COMMENT;
[{}\[\],:][ \n]*                        span->end = span->begin + 1; return yytext[0];
\"([^"\\\r\n]|{ESCAPE})*\"              return TOKEN_STRING;
'([^'\\\r\n]|{ESCAPE})*'                return TOKEN_STRING;
-?{DIGITS}                              return TOKEN_INTEGER;
[-+]?({DECIMAL}|0[xX][0-9a-fA-F]+)      return TOKEN_NUMBER;
[-+](Infinity|NaN)                      return TOKEN_NUMBER;
[A-Za-z_$][A-Za-z0-9_$]*                return TOKEN_NAME;
{IN_WORD}({IN_WORD}|[*#]|"/"{IN_WORD})* return TOKEN_WORD;

"/*"{IN_BLOCK}\**                       return TOKEN_OPEN_COMMENT;
#[^\r\n]*                               return TOKEN_HASH_COMMENT;
\"([^"\\\r\n]|{ESCAPE})*                return TOKEN_OPEN_STRING;
'([^'\\\r\n]|{ESCAPE})*                 return TOKEN_OPEN_STRING;
{CURLY}[^\r\n\xe2"]*({CURLY}|\")?       return TOKEN_CURLY_STRING;
[=;]                                    return yytext[0];
[*/]({IN_WORD}|"/"{IN_WORD})*           return TOKEN_WORD;
.                                       return TOKEN_WORD;

%%

void json5_scanner_open(struct json5_reader *reader)
{
    /* flex scans in place if the text ends in two NULs. */
    struct buf *text = &reader->source->text;
    memset(buf_reserve(text, 2), 0, 2);
    if (yylex_init_extra(reader, &reader->scanner) != 0)
        out_of_memory();
    yy_scan_buffer(text->data, text->len + 2, reader->scanner);
}

void json5_scanner_close(struct json5_reader *reader)
{
    /* flex keeps a NUL after the newest token, and the byte that was there aside. */
    struct yyguts_t *state = reader->scanner;
    *state->yy_c_buf_p = state->yy_hold_char;
    yylex_destroy(reader->scanner);
}
