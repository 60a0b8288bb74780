/* The tokens of a cron expression. A token is only a span. Blanks part the fields, so they are a
 * token too, except at either end. */

%top{
#include "grammar/cron_parser.gen.h"

/* flex's own code does not meet the warnings that ours does. */
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define YY_DECL int cron_scan(struct span *span, void *yyscanner)
#define YY_USER_ACTION                                                                             \
    span->begin = yyextra->offset;                                                                 \
    span->end = yyextra->offset += (uint32_t)yyleng;
}

%option reentrant prefix="cron_yy" extra-type="struct cron_reader *"
%option 8bit never-interactive nodefault noinput nounput noyywrap warn

/* With the no-break space that comes from pasting a web page. */
BLANK   [ \t\r\n]|\xc2\xa0

%%

{BLANK}+            if (span->begin > 0 && span->end < yyextra->text.len) return CRON_GAP;
[0-9A-Za-z#]+       return CRON_VALUE;
"@"[A-Za-z]*        return CRON_MACRO;
[*?]                return '*';
[-,/]               return yytext[0];
[\xc3-\xff][\x80-\xbf]*|.   return CRON_STRAY;

%%

void cron_scanner_open(struct cron_reader *reader)
{
    if (yylex_init_extra(reader, &reader->scanner) != 0)
        out_of_memory();
    yy_scan_bytes(str_ptr(reader->text), (int)reader->text.len, reader->scanner);
}

void cron_scanner_close(struct cron_reader *reader)
{
    yylex_destroy(reader->scanner);
}
