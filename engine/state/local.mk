libengine_a_SOURCES += \
	engine/state/role.c \
	engine/state/role.h
CLUSTER_LUA += engine/state/roles.lua

include engine/state/cluster/local.mk
include engine/state/redis/local.mk
include engine/state/sqlite/local.mk
include engine/state/tables/local.mk
