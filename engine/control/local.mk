libengine_a_SOURCES += \
	engine/control/chat.c \
	engine/control/client.c \
	engine/control/client.h \
	engine/control/command.c \
	engine/control/command.h \
	engine/control/commands.def \
	engine/control/endpoints.c \
	engine/control/metrics.c \
	engine/control/remote.c
