libengine_a_SOURCES += \
	engine/gateway/services/team/delegate.c \
	engine/gateway/services/team/handoff.c \
	engine/gateway/services/team/handoff.h \
	engine/gateway/services/team/lineage.c \
	engine/gateway/services/team/lineage.h \
	engine/gateway/services/team/lookup.c
