libengine_a_SOURCES += \
	engine/gateway/intake/backlog.c \
	engine/gateway/intake/backlog.h \
	engine/gateway/intake/download.c \
	engine/gateway/intake/download.h \
	engine/gateway/intake/inbox.h \
	engine/gateway/intake/inbox_copy.c \
	engine/gateway/intake/inbox_entry.c \
	engine/gateway/intake/inbox_entry.h \
	engine/gateway/intake/intake.c \
	engine/gateway/intake/intake.h \
	engine/gateway/intake/notice.c \
	engine/gateway/intake/notice.h \
	engine/gateway/intake/pairing.c \
	engine/gateway/intake/pairing.h \
	engine/gateway/intake/redis_inbox.c \
	engine/gateway/intake/redis_inbox.h \
	engine/gateway/intake/retention.c \
	engine/gateway/intake/retention.h \
	engine/gateway/intake/sqlite_inbox.c \
	engine/gateway/intake/turn_row.c \
	engine/gateway/intake/turn_row.h
CLUSTER_LUA += \
	engine/gateway/intake/inbox.lua \
	engine/gateway/intake/turns.lua
