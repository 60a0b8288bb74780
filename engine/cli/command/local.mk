libengine_a_SOURCES += \
	engine/cli/command/command.c \
	engine/cli/command/command.h
