libengine_a_SOURCES += \
	engine/tools/arguments.c \
	engine/tools/arguments.h \
	engine/tools/coercion.c \
	engine/tools/coercion.h \
	engine/tools/mask.c \
	engine/tools/mask.h \
	engine/tools/tool.h \
	engine/tools/tool_name.c \
	engine/tools/tool_name.h \
	engine/tools/tool_round.c \
	engine/tools/tool_round.h \
	engine/tools/tool_service.c \
	engine/tools/tool_service.h \
	engine/tools/toolbox.c \
	engine/tools/toolbox.h \
	engine/tools/tools.def

include engine/tools/files/local.mk
include engine/tools/mcp/local.mk
include engine/tools/memory/local.mk
include engine/tools/sessions/local.mk
include engine/tools/shell/local.mk
include engine/tools/skills/local.mk
include engine/tools/web/local.mk
include engine/tools/message/local.mk
