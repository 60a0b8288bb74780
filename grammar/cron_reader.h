/* What the scanner and the parser of cron expressions hand to cron.c, which gives it meaning. */
#ifndef OCL_GRAMMAR_CRON_READER_H
#define OCL_GRAMMAR_CRON_READER_H

#include "grammar/cron.h"
#include "grammar/source.h"

/* One item of a list. A part that is not written has an empty span; "*" has no first value. */
struct cron_term {
    struct span whole;
    struct span first;
    struct span last;
    struct span step;
    uint32_t field; /* counted from the left */
};

struct cron_reader {
    struct str text;
    struct arena *arena;
    void *scanner;
    uint32_t offset;
    VEC(struct cron_term) terms;
    uint32_t field_count;
    struct span macro; /* empty unless the expression is one */
    struct cron_mistake *mistake;
};

void cron_scanner_open(struct cron_reader *reader);
void cron_scanner_close(struct cron_reader *reader);
int cron_scan(struct span *span, void *yyscanner);

void cron_add_term(struct cron_reader *reader, struct cron_term term, struct span whole);
/* Records the mistake, and returns false. */
bool cron_fail(struct cron_reader *reader, struct span span, const char *message, const char *hint);

#endif
