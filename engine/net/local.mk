libengine_a_SOURCES += \
	engine/net/address.c \
	engine/net/address.h \
	engine/net/http_answer.c \
	engine/net/http_client.c \
	engine/net/http_client.h \
	engine/net/http_exchange.h \
	engine/net/http_pool.c \
	engine/net/http_pool.h \
	engine/net/http_server.c \
	engine/net/http_server.h \
	engine/net/idle_strangers.c \
	engine/net/idle_strangers.h \
	engine/net/listener.c \
	engine/net/listener.h \
	engine/net/sse.c \
	engine/net/sse.h \
	engine/net/url.c \
	engine/net/url.h \
	engine/net/websocket.c \
	engine/net/websocket.h \
	engine/net/websocket_handshake.c \
	engine/net/websocket_handshake.h
