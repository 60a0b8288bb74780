libengine_a_SOURCES += \
	engine/gateway/cron/listing.c \
	engine/gateway/cron/listing.h \
	engine/gateway/cron/runs.c \
	engine/gateway/cron/runs.h \
	engine/gateway/cron/scheduler.c \
	engine/gateway/cron/scheduler.h \
	engine/gateway/cron/state.c \
	engine/gateway/cron/state.h \
	engine/gateway/cron/timetable.c \
	engine/gateway/cron/timetable.h
