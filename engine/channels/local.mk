libengine_a_SOURCES += \
	engine/channels/account.c \
	engine/channels/account.h \
	engine/channels/accounts.c \
	engine/channels/accounts.h \
	engine/channels/attachment.h \
	engine/channels/channel.c \
	engine/channels/channel.h \
	engine/channels/channels.def \
	engine/channels/destination.c \
	engine/channels/destination.h \
	engine/channels/download.c \
	engine/channels/download.h \
	engine/channels/lane.c \
	engine/channels/lane.h \
	engine/channels/markup.h \
	engine/channels/message_order.h \
	engine/channels/message_service.c \
	engine/channels/outbox.c \
	engine/channels/outbox.h \
	engine/channels/outbox_backend.h \
	engine/channels/outbox_redis.c \
	engine/channels/outbox_sqlite.c \
	engine/channels/render.c \
	engine/channels/seat.c \
	engine/channels/seat.h \
	engine/channels/seat_redis.c \
	engine/channels/seat_sqlite.c \
	engine/channels/split.c

CLUSTER_LUA += engine/channels/outbox.lua engine/channels/seats.lua

include engine/channels/discord/local.mk
include engine/channels/events/local.mk
include engine/channels/slack/local.mk
include engine/channels/telegram/local.mk
