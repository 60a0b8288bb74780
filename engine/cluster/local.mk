libengine_a_SOURCES += \
	engine/cluster/await.c \
	engine/cluster/await.h \
	engine/cluster/batch.c \
	engine/cluster/batch.h \
	engine/cluster/callers.c \
	engine/cluster/callers.h \
	engine/cluster/claims.c \
	engine/cluster/claims.h \
	engine/cluster/cluster.c \
	engine/cluster/cluster.h \
	engine/cluster/copy.c \
	engine/cluster/copy.h \
	engine/cluster/inbox_copy.c \
	engine/cluster/line.c \
	engine/cluster/line.h \
	engine/cluster/node.c \
	engine/cluster/node.h \
	engine/cluster/pins.c \
	engine/cluster/pins.h \
	engine/cluster/queue.c \
	engine/cluster/queue.h \
	engine/cluster/redis_inbox.c \
	engine/cluster/redis_inbox.h \
	engine/cluster/role.c \
	engine/cluster/role.h \
	engine/cluster/script.c \
	engine/cluster/script.h \
	engine/cluster/scripts.def

CLUSTER_LUA += \
	engine/cluster/batch.lua \
	engine/cluster/claims.lua \
	engine/cluster/inbox.lua \
	engine/cluster/members.lua \
	engine/cluster/pins.lua \
	engine/cluster/queue.lua \
	engine/cluster/roles.lua

EXTRA_DIST += $(CLUSTER_LUA)
engine/cluster/script.$(OBJEXT): $(CLUSTER_LUA)
