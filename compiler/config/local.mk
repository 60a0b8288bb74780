noinst_LIBRARIES += libconfig.a
nodist_libconfig_a_SOURCES = $(SCHEMA_GENERATED)
libconfig_a_SOURCES = \
	compiler/config/config.c \
	compiler/config/config.h \
	compiler/config/diag.c \
	compiler/config/diag.h \
	compiler/config/formats.def \
	compiler/config/include.c \
	compiler/config/mismatch.c \
	compiler/config/mismatch.h \
	compiler/config/pattern.c \
	compiler/config/pattern.h \
	compiler/config/privacy.c \
	compiler/config/privacy.h \
	compiler/config/read.c \
	compiler/config/read.h \
	compiler/config/report.c \
	compiler/config/report.h \
	compiler/config/report_json.c \
	compiler/config/report_text.c \
	compiler/config/rules.c \
	compiler/config/rules.def \
	compiler/config/rules.h \
	compiler/config/suggest.c \
	compiler/config/suggest.h \
	compiler/config/template.c \
	compiler/config/template.h \
	compiler/config/validate.c \
	compiler/config/validate.h \
	compiler/config/variables.c \
	compiler/config/variables.h \
	$(SCHEMA_SOURCES)
