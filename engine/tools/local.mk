libengine_a_SOURCES += \
	engine/tools/host.h \
	engine/tools/mask.c \
	engine/tools/mask.h \
	engine/tools/tool.c \
	engine/tools/tool.h \
	engine/tools/tool_name.c \
	engine/tools/tool_name.h \
	engine/tools/tool_service.c \
	engine/tools/tool_service.h \
	engine/tools/tools.def

TOOL_SPECS =

# What models are told of the built-in tools, as constants.
nodist_libengine_a_SOURCES = engine/tools/specs.gen.c
CLEANFILES += engine/tools/specs.gen.c engine/tools/specs.gen.c.tmp
EXTRA_DIST += $(TOOL_SPECS)

if WITH_ENGINE
noinst_PROGRAMS += engine/tools/generate_specs
endif
engine_tools_generate_specs_LDADD = libbase.a $(BASE_LIBS)

engine/tools/specs.gen.c: engine/tools/generate_specs$(EXEEXT) $(TOOL_SPECS)
	$(AM_V_GEN)engine/tools/generate_specs $(TOOL_SPECS:%=$(srcdir)/%) >$@.tmp && mv $@.tmp $@

include engine/tools/files/local.mk
include engine/tools/mcp/local.mk
include engine/tools/memory/local.mk
include engine/tools/message/local.mk
include engine/tools/sessions/local.mk
include engine/tools/shell/local.mk
include engine/tools/skills/local.mk
include engine/tools/web/local.mk
