libengine_a_SOURCES += \
	engine/sessions/backend.c \
	engine/sessions/backend.h \
	engine/sessions/blob.c \
	engine/sessions/blob.h \
	engine/sessions/blob_folder.c \
	engine/sessions/blob_folder.h \
	engine/sessions/file_backend.c \
	engine/sessions/file_listing.c \
	engine/sessions/file_listing.h \
	engine/sessions/message_line.c \
	engine/sessions/message_line.h \
	engine/sessions/placement.c \
	engine/sessions/placement.h \
	engine/sessions/redis_backend.c \
	engine/sessions/redis_probe.c \
	engine/sessions/redis_probe.h \
	engine/sessions/relay.c \
	engine/sessions/relay.h \
	engine/sessions/session_file.c \
	engine/sessions/session_file.h \
	engine/sessions/sqlite_backend.c \
	engine/sessions/store.c \
	engine/sessions/store.h \
	engine/sessions/sweeper.c \
	engine/sessions/sweeper.h

EXTRA_DIST += engine/sessions/sessions.lua
engine/sessions/redis_backend.$(OBJEXT): engine/sessions/sessions.lua
