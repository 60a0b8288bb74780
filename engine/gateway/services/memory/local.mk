libengine_a_SOURCES += \
	engine/gateway/services/memory/cluster_notes.c \
	engine/gateway/services/memory/cluster_notes.h \
	engine/gateway/services/memory/own_notes.c \
	engine/gateway/services/memory/places.c \
	engine/gateway/services/memory/places.h \
	engine/gateway/services/memory/purge.c \
	engine/gateway/services/memory/purge.h \
	engine/gateway/services/memory/shared.c \
	engine/gateway/services/memory/shared.h
CLUSTER_LUA += engine/gateway/services/memory/notes.lua
