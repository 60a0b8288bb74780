libengine_a_SOURCES += \
	engine/store/backend.c \
	engine/store/backend.h \
	engine/store/blob.c \
	engine/store/blob.h \
	engine/store/blob_folder.c \
	engine/store/blob_folder.h \
	engine/store/file_backend.c \
	engine/store/file_listing.c \
	engine/store/file_listing.h \
	engine/store/message_line.c \
	engine/store/message_line.h \
	engine/store/placement.c \
	engine/store/placement.h \
	engine/store/redis_backend.c \
	engine/store/redis_client.c \
	engine/store/redis_client.h \
	engine/store/redis_link.c \
	engine/store/redis_link.h \
	engine/store/redis_probe.c \
	engine/store/redis_probe.h \
	engine/store/redis_sentinel.c \
	engine/store/redis_sentinel.h \
	engine/store/redis_socket.c \
	engine/store/redis_socket.h \
	engine/store/redis_tls.c \
	engine/store/redis_tls.h \
	engine/store/redis_url.c \
	engine/store/redis_url.h \
	engine/store/redis_words.c \
	engine/store/redis_words.h \
	engine/store/relay.c \
	engine/store/relay.h \
	engine/store/session_file.c \
	engine/store/session_file.h \
	engine/store/sqlite_backend.c \
	engine/store/store.c \
	engine/store/store.h \
	engine/store/sweeper.c \
	engine/store/sweeper.h

EXTRA_DIST += engine/store/sessions.lua
engine/store/redis_backend.$(OBJEXT): engine/store/sessions.lua
