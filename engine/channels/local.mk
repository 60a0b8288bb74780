libengine_a_SOURCES += \
	engine/channels/account.c \
	engine/channels/account.h \
	engine/channels/channel.c \
	engine/channels/channel.h \
	engine/channels/channels.def \
	engine/channels/host.h \
	engine/channels/markup.h \
	engine/channels/render.c \
	engine/channels/split.c

include engine/channels/discord/local.mk
include engine/channels/events/local.mk
include engine/channels/slack/local.mk
include engine/channels/telegram/local.mk
