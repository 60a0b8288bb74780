libengine_a_SOURCES += \
	engine/channels/slack/event.c \
	engine/channels/slack/mrkdwn.c \
	engine/channels/slack/receive.c \
	engine/channels/slack/slack.c \
	engine/channels/slack/slack.h \
	engine/channels/slack/socket_mode.c
