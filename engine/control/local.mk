libengine_a_SOURCES += \
	engine/control/answer.c \
	engine/control/answer.h \
	engine/control/chat.c \
	engine/control/client.c \
	engine/control/client.h \
	engine/control/command.c \
	engine/control/command.h \
	engine/control/commands.def \
	engine/control/cron.c \
	engine/control/inbox.c \
	engine/control/metrics.c \
	engine/control/outbox.c \
	engine/control/pairing.c \
	engine/control/pin.c \
	engine/control/release.c \
	engine/control/remote.c \
	engine/control/status.c
