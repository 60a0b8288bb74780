libengine_a_SOURCES += \
	engine/cli/command_line.c \
	engine/cli/command_line.h \
	engine/cli/commands.c \
	engine/cli/commands.def \
	engine/cli/commands.h

include engine/cli/admin/local.mk
include engine/cli/command/local.mk
include engine/cli/control/local.mk
include engine/cli/doctor/local.mk
