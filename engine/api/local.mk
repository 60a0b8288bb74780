libengine_a_SOURCES += \
	engine/api/api.c \
	engine/api/api.h \
	engine/api/bridge.c \
	engine/api/chat_request.c \
	engine/api/chat_request.h \
	engine/api/completions.c \
	engine/api/endpoint.c \
	engine/api/endpoint.h \
	engine/api/endpoints.def \
	engine/api/health.c \
	engine/api/models.c \
	engine/api/models.h
