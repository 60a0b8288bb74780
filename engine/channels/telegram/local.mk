libengine_a_SOURCES += \
	engine/channels/telegram/html.c \
	engine/channels/telegram/receive.c \
	engine/channels/telegram/telegram.c \
	engine/channels/telegram/telegram.h \
	engine/channels/telegram/update.c
