libengine_a_SOURCES += \
	engine/cli/control/chat.c \
	engine/cli/control/client.c \
	engine/cli/control/client.h \
	engine/cli/control/remote.c
