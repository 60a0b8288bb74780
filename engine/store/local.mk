libengine_a_SOURCES += \
	engine/store/message.c \
	engine/store/message.h \
	engine/store/sqlite_store.c \
	engine/store/sqlite_store.h \
	engine/store/store.c \
	engine/store/store.h
