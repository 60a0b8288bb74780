libgrammar_a_SOURCES += grammar/cron.c grammar/cron.h grammar/cron_reader.h $(CRON_GENERATED)

CRON_GENERATED = grammar/cron_parser.gen.c grammar/cron_parser.gen.h grammar/cron_scanner.gen.c
BUILT_SOURCES += $(CRON_GENERATED)
MAINTAINERCLEANFILES += $(CRON_GENERATED)
EXTRA_DIST += grammar/cron_parser.y grammar/cron_scanner.l

grammar/cron_parser.gen.c: grammar/cron_parser.y
	$(AM_V_GEN)$(MKDIR_P) grammar && $(BISON) -Wall -Werror --defines=grammar/cron_parser.gen.h \
	    -o grammar/cron_parser.gen.c $(srcdir)/grammar/cron_parser.y
grammar/cron_parser.gen.h: | grammar/cron_parser.gen.c

grammar/cron_scanner.gen.c: grammar/cron_scanner.l
	$(AM_V_GEN)$(MKDIR_P) grammar && \
	    $(FLEX) -o grammar/cron_scanner.gen.c $(srcdir)/grammar/cron_scanner.l
