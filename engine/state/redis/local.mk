libengine_a_SOURCES += \
	engine/state/redis/client.c \
	engine/state/redis/client.h \
	engine/state/redis/link.c \
	engine/state/redis/link.h \
	engine/state/redis/sentinel.c \
	engine/state/redis/sentinel.h \
	engine/state/redis/socket.c \
	engine/state/redis/socket.h \
	engine/state/redis/tls.c \
	engine/state/redis/tls.h \
	engine/state/redis/url.c \
	engine/state/redis/url.h \
	engine/state/redis/words.c \
	engine/state/redis/words.h
