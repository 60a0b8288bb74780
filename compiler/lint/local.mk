occ_SOURCES += \
	compiler/commands/explain.c \
	compiler/lint/catalog.c \
	compiler/lint/catalog.h \
	compiler/lint/example.c \
	compiler/lint/example.h \
	compiler/lint/lint.c \
	compiler/lint/lint.h \
	compiler/lint/network.c \
	compiler/lint/network.h \
	compiler/lint/reach.c \
	compiler/lint/reach.h \
	compiler/lint/rules.def \
	compiler/lint/rules/no_owner.c \
	compiler/lint/silence.c \
	compiler/lint/silence.h

compiler/lint/catalog.$(OBJEXT): $(srcdir)/doc/rules.md $(srcdir)/doc/config-rules.md
