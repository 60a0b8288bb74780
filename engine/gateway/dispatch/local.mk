libengine_a_SOURCES += \
	engine/gateway/dispatch/callers.c \
	engine/gateway/dispatch/callers.h \
	engine/gateway/dispatch/claims.c \
	engine/gateway/dispatch/claims.h \
	engine/gateway/dispatch/dispatcher.c \
	engine/gateway/dispatch/dispatcher.h \
	engine/gateway/dispatch/job.c \
	engine/gateway/dispatch/job.h \
	engine/gateway/dispatch/ledger.c \
	engine/gateway/dispatch/ledger.h \
	engine/gateway/dispatch/pins.c \
	engine/gateway/dispatch/pins.h \
	engine/gateway/dispatch/queue.c \
	engine/gateway/dispatch/queue.h \
	engine/gateway/dispatch/runner.c \
	engine/gateway/dispatch/runner.h \
	engine/gateway/dispatch/worker_plan.c \
	engine/gateway/dispatch/worker_plan.h \
	engine/gateway/dispatch/worker_proxy.c \
	engine/gateway/dispatch/worker_proxy.h \
	engine/gateway/dispatch/workers.h
CLUSTER_LUA += \
	engine/gateway/dispatch/claims.lua \
	engine/gateway/dispatch/pins.lua \
	engine/gateway/dispatch/queue.lua
