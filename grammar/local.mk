noinst_LIBRARIES += libgrammar.a
libgrammar_a_SOURCES = \
	grammar/ast.c \
	grammar/ast.h \
	grammar/ast_edit.c \
	grammar/ast_edit.h \
	grammar/ast_extra.h \
	grammar/json5.c \
	grammar/json5.h \
	grammar/json5_literal.c \
	grammar/json5_literal.h \
	grammar/json5_reader.h \
	grammar/source.c \
	grammar/source.h \
	$(GRAMMAR_GENERATED)

# These are made in the build folder and shipped, so a tarball builds without flex and bison.
GRAMMAR_GENERATED = grammar/json5_parser.gen.c grammar/json5_parser.gen.h grammar/json5_scanner.gen.c
BUILT_SOURCES += $(GRAMMAR_GENERATED)
MAINTAINERCLEANFILES = $(GRAMMAR_GENERATED)
EXTRA_DIST += grammar/json5_parser.y grammar/json5_scanner.l

grammar/json5_parser.gen.c: grammar/json5_parser.y
	$(AM_V_GEN)$(MKDIR_P) grammar && $(BISON) -Wall -Werror --defines=grammar/json5_parser.gen.h \
	    -o grammar/json5_parser.gen.c $(srcdir)/grammar/json5_parser.y
grammar/json5_parser.gen.h: | grammar/json5_parser.gen.c

grammar/json5_scanner.gen.c: grammar/json5_scanner.l
	$(AM_V_GEN)$(MKDIR_P) grammar && \
	    $(FLEX) -o grammar/json5_scanner.gen.c $(srcdir)/grammar/json5_scanner.l
