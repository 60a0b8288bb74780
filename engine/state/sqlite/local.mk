libengine_a_SOURCES += \
	engine/state/sqlite/database.c \
	engine/state/sqlite/database.h
