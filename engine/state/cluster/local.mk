libengine_a_SOURCES += \
	engine/state/cluster/await.c \
	engine/state/cluster/await.h \
	engine/state/cluster/batch.c \
	engine/state/cluster/batch.h \
	engine/state/cluster/cluster.c \
	engine/state/cluster/cluster.h \
	engine/state/cluster/connection.c \
	engine/state/cluster/connection.h \
	engine/state/cluster/copy.c \
	engine/state/cluster/copy.h \
	engine/state/cluster/script.c \
	engine/state/cluster/script.h \
	engine/state/cluster/scripts.def
CLUSTER_LUA += \
	engine/state/cluster/batch.lua \
	engine/state/cluster/members.lua

EXTRA_DIST += $(CLUSTER_LUA)
engine/state/cluster/script.$(OBJEXT): $(CLUSTER_LUA)
