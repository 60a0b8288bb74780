include stdlib/prelude/schema/local.mk

noinst_LIBRARIES += libprelude.a
nodist_libprelude_a_SOURCES = $(SCHEMA_GENERATED)
libprelude_a_SOURCES = \
	stdlib/prelude/catalogue/catalogue.c \
	stdlib/prelude/catalogue/catalogue.h \
	stdlib/prelude/catalogue/families.c \
	stdlib/prelude/catalogue/families.h \
	stdlib/prelude/catalogue/models.def \
	stdlib/prelude/catalogue/names.c \
	stdlib/prelude/catalogue/names.h \
	stdlib/prelude/channels.c \
	stdlib/prelude/channels.h \
	stdlib/prelude/defaults.c \
	stdlib/prelude/defaults.h \
	stdlib/prelude/providers.c \
	stdlib/prelude/providers.h \
	stdlib/prelude/tools.c \
	stdlib/prelude/tools.def \
	stdlib/prelude/tools.h \
	stdlib/prelude/unsupported.c \
	stdlib/prelude/unsupported.h \
	$(SCHEMA_SOURCES)

check_PROGRAMS += stdlib/prelude/tabulate
stdlib_prelude_tabulate_LDADD = libprelude.a $(STDLIB) $(BASE_LIBS)
EXTRA_stdlib_prelude_tabulate_DEPENDENCIES = $(STDLIB)

.PHONY: migrating-tables
migrating-tables: stdlib/prelude/tabulate$(EXEEXT)
	$(AM_V_GEN)stdlib/prelude/tabulate $(srcdir)/doc/migrating.md >migrating.md && \
	    mv migrating.md $(srcdir)/doc/migrating.md

# A version of @earendil-works/pi-ai, or a folder that holds the package.
PI_AI = 1.11.0
EXTRA_DIST += stdlib/prelude/catalogue/update.mjs

.PHONY: catalogue
catalogue:
	$(AM_V_GEN)node $(srcdir)/stdlib/prelude/catalogue/update.mjs $(PI_AI)
