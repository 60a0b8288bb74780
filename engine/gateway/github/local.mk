libengine_a_SOURCES += \
	engine/gateway/github/operations.def \
	engine/gateway/github/request.c \
	engine/gateway/github/request.h \
	engine/gateway/github/rest.c \
	engine/gateway/github/rest.h \
	engine/gateway/github/service.c
