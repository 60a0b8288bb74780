libengine_a_SOURCES += \
	engine/state/tables/backend.h \
	engine/state/tables/codec.c \
	engine/state/tables/codec.h \
	engine/state/tables/in_redis.c \
	engine/state/tables/in_sqlite.c \
	engine/state/tables/rows.c \
	engine/state/tables/rows.h \
	engine/state/tables/table.c \
	engine/state/tables/table.h \
	engine/state/tables/tables.def
CLUSTER_LUA += \
	engine/state/tables/from_format_1.lua \
	engine/state/tables/tables.lua
