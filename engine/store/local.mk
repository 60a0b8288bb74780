libengine_a_SOURCES += \
	engine/store/backend.c \
	engine/store/backend.h \
	engine/store/message.c \
	engine/store/message.h \
	engine/store/sqlite_backend.c \
	engine/store/store.c \
	engine/store/store.h
