libengine_a_SOURCES += \
	engine/cron/cluster_store.c \
	engine/cron/listing.c \
	engine/cron/listing.h \
	engine/cron/local_store.c \
	engine/cron/runs.c \
	engine/cron/runs.h \
	engine/cron/scheduler.c \
	engine/cron/scheduler.h \
	engine/cron/schema.h \
	engine/cron/state.c \
	engine/cron/state.h \
	engine/cron/timetable.c \
	engine/cron/timetable.h

CLUSTER_LUA += engine/cron/cron.lua
