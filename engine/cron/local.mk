libengine_a_SOURCES += \
	engine/cron/run_log.c \
	engine/cron/run_log.h \
	engine/cron/runs.c \
	engine/cron/runs.h \
	engine/cron/scheduler.c \
	engine/cron/scheduler.h \
	engine/cron/schema.h \
	engine/cron/timetable.c \
	engine/cron/timetable.h
