libengine_a_SOURCES += \
	engine/worker/ask.c \
	engine/worker/ask.h \
	engine/worker/compaction.c \
	engine/worker/compaction.h \
	engine/worker/confine.c \
	engine/worker/confine.h \
	engine/worker/history.c \
	engine/worker/history.h \
	engine/worker/landlock.c \
	engine/worker/landlock.h \
	engine/worker/model_pool.c \
	engine/worker/model_pool.h \
	engine/worker/prompt.c \
	engine/worker/prompt.h \
	engine/worker/recap.c \
	engine/worker/recap.h \
	engine/worker/service_client.c \
	engine/worker/service_client.h \
	engine/worker/syscall_filter.c \
	engine/worker/syscall_filter.h \
	engine/worker/turn.c \
	engine/worker/turn.h \
	engine/worker/window.c \
	engine/worker/window.h \
	engine/worker/worker.c \
	engine/worker/worker.h
