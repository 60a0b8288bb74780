# What the adapters share that get their events over a WebSocket.
libengine_a_SOURCES += \
	engine/channels/events/address.c \
	engine/channels/events/address.h \
	engine/channels/events/dialer.c \
	engine/channels/events/dialer.h \
	engine/channels/events/directory.c \
	engine/channels/events/directory.h \
	engine/channels/events/feed.c \
	engine/channels/events/feed.h
