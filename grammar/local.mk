noinst_LIBRARIES += libgrammar.a
libgrammar_a_SOURCES = \
	grammar/ast.c \
	grammar/ast.h \
	grammar/ast_edit.c \
	grammar/ast_edit.h \
	grammar/ast_extra.h \
	grammar/cron.c \
	grammar/cron.h \
	grammar/cron_reader.h \
	grammar/json5.c \
	grammar/json5.h \
	grammar/json5_literal.c \
	grammar/json5_literal.h \
	grammar/json5_reader.h \
	grammar/source.c \
	grammar/source.h \
	grammar/template.c \
	grammar/template.h \
	$(GRAMMAR_GENERATED)

# These are made in the build folder and shipped, so a tarball builds without flex and bison.
GRAMMAR_GENERATED = \
	grammar/cron_parser.gen.c grammar/cron_parser.gen.h grammar/cron_scanner.gen.c \
	grammar/json5_parser.gen.c grammar/json5_parser.gen.h grammar/json5_scanner.gen.c
BUILT_SOURCES += $(GRAMMAR_GENERATED)
MAINTAINERCLEANFILES = $(GRAMMAR_GENERATED)
EXTRA_DIST += grammar/cron_parser.y grammar/cron_scanner.l
EXTRA_DIST += grammar/json5_parser.y grammar/json5_scanner.l

grammar/json5_parser.gen.c: grammar/json5_parser.y
	$(AM_V_GEN)$(MKDIR_P) grammar && $(BISON) -Wall -Werror --defines=grammar/json5_parser.gen.h \
	    -o grammar/json5_parser.gen.c $(srcdir)/grammar/json5_parser.y
grammar/json5_parser.gen.h: | grammar/json5_parser.gen.c

grammar/json5_scanner.gen.c: grammar/json5_scanner.l
	$(AM_V_GEN)$(MKDIR_P) grammar && \
	    $(FLEX) -o grammar/json5_scanner.gen.c $(srcdir)/grammar/json5_scanner.l

grammar/cron_parser.gen.c: grammar/cron_parser.y
	$(AM_V_GEN)$(MKDIR_P) grammar && $(BISON) -Wall -Werror --defines=grammar/cron_parser.gen.h \
	    -o grammar/cron_parser.gen.c $(srcdir)/grammar/cron_parser.y
grammar/cron_parser.gen.h: | grammar/cron_parser.gen.c

grammar/cron_scanner.gen.c: grammar/cron_scanner.l
	$(AM_V_GEN)$(MKDIR_P) grammar && \
	    $(FLEX) -o grammar/cron_scanner.gen.c $(srcdir)/grammar/cron_scanner.l
