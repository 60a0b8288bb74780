libengine_a_SOURCES += \
	engine/team/delegate.c \
	engine/team/handoff.c \
	engine/team/handoff.h \
	engine/team/lineage.c \
	engine/team/lineage.h \
	engine/team/lookup.c \
	engine/team/order.h
