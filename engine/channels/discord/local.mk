libengine_a_SOURCES += \
	engine/channels/discord/discord.c \
	engine/channels/discord/discord.h \
	engine/channels/discord/gateway.c \
	engine/channels/discord/message.c \
	engine/channels/discord/names.c \
	engine/channels/discord/session.c \
	engine/channels/discord/session.h
