libengine_a_SOURCES += \
	engine/gateway/http/endpoint.c \
	engine/gateway/http/endpoint.h \
	engine/gateway/http/router.c \
	engine/gateway/http/router.h
