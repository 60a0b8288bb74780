# The schema, as static tables that are part of libprelude.a.
SCHEMA_INPUTS = \
	stdlib/prelude/schema/openclaw.json \
	stdlib/prelude/schema/corrections.json \
	stdlib/prelude/schema/extensions.json
SCHEMA_SOURCES = \
	stdlib/prelude/schema/aliases.def \
	stdlib/prelude/schema/key_names.c \
	stdlib/prelude/schema/key_names.h \
	stdlib/prelude/schema/known.h \
	stdlib/prelude/schema/retired.def \
	stdlib/prelude/schema/retired_models.def \
	stdlib/prelude/schema/schema.h
SCHEMA_GENERATED = stdlib/prelude/schema/tables.gen.c

EXTRA_DIST += $(SCHEMA_INPUTS) stdlib/prelude/schema/openclaw.LICENSE stdlib/prelude/schema/update.mjs
CLEANFILES += $(SCHEMA_GENERATED)

noinst_PROGRAMS += stdlib/prelude/schema/generate
stdlib_prelude_schema_generate_SOURCES = \
	stdlib/prelude/schema/editor.c \
	stdlib/prelude/schema/editor.h \
	stdlib/prelude/schema/generate.c \
	stdlib/prelude/schema/key_names.c \
	stdlib/prelude/schema/overlay.c \
	stdlib/prelude/schema/overlay.h \
	stdlib/prelude/schema/tables.c \
	stdlib/prelude/schema/tables.h
stdlib_prelude_schema_generate_LDADD = libbase.a $(BASE_LIBS)

$(SCHEMA_GENERATED): stdlib/prelude/schema/generate$(EXEEXT) $(SCHEMA_INPUTS)
	$(AM_V_GEN)stdlib/prelude/schema/generate $(SCHEMA_INPUTS:%=$(srcdir)/%) $@
