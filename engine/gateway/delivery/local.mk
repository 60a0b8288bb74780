libengine_a_SOURCES += \
	engine/gateway/delivery/accounts.c \
	engine/gateway/delivery/accounts.h \
	engine/gateway/delivery/holder.c \
	engine/gateway/delivery/holder.h \
	engine/gateway/delivery/holder_redis.c \
	engine/gateway/delivery/outbox.c \
	engine/gateway/delivery/outbox.h \
	engine/gateway/delivery/outbox_backend.h \
	engine/gateway/delivery/outbox_redis.c \
	engine/gateway/delivery/outbox_sqlite.c \
	engine/gateway/delivery/send_queue.c \
	engine/gateway/delivery/send_queue.h
CLUSTER_LUA += \
	engine/gateway/delivery/holders.lua \
	engine/gateway/delivery/outbox.lua
