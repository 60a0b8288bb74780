libengine_a_SOURCES += \
	engine/gateway/control/agents.c \
	engine/gateway/control/answer.c \
	engine/gateway/control/answer.h \
	engine/gateway/control/cron.c \
	engine/gateway/control/metrics.c \
	engine/gateway/control/mount.c \
	engine/gateway/control/mount.h \
	engine/gateway/control/pairing.c \
	engine/gateway/control/posts.c \
	engine/gateway/control/queues.c \
	engine/gateway/control/status.c \
	engine/gateway/control/turns.c
