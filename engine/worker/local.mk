libengine_a_SOURCES += \
	engine/worker/ask.c \
	engine/worker/ask.h \
	engine/worker/ask_history.c \
	engine/worker/ask_remedy.c \
	engine/worker/ask_steps.h \
	engine/worker/compaction.c \
	engine/worker/compaction.h \
	engine/worker/confine.c \
	engine/worker/confine.h \
	engine/worker/hidden_paths.c \
	engine/worker/hidden_paths.h \
	engine/worker/history.c \
	engine/worker/history.h \
	engine/worker/history_cache.c \
	engine/worker/history_cache.h \
	engine/worker/mcp_probe.c \
	engine/worker/mcp_probe.h \
	engine/worker/model_pool.c \
	engine/worker/model_pool.h \
	engine/worker/prompt.c \
	engine/worker/prompt.h \
	engine/worker/recap.c \
	engine/worker/recap.h \
	engine/worker/repetition.c \
	engine/worker/repetition.h \
	engine/worker/situation.c \
	engine/worker/situation.h \
	engine/worker/transcript.c \
	engine/worker/transcript.h \
	engine/worker/turn.c \
	engine/worker/turn.h \
	engine/worker/window.c \
	engine/worker/window.h \
	engine/worker/worker.c \
	engine/worker/worker.h

include engine/worker/toolbox/local.mk
