libengine_a_SOURCES += \
	engine/api/api.c \
	engine/api/api.h \
	engine/api/bridge.c \
	engine/api/chat_request.c \
	engine/api/chat_request.h \
	engine/api/client_tools.c \
	engine/api/client_tools.h \
	engine/api/client_turn.c \
	engine/api/client_turn.h \
	engine/api/completions.c \
	engine/api/content.c \
	engine/api/content.h \
	engine/api/dialogue.c \
	engine/api/dialogue.h \
	engine/api/endpoint.c \
	engine/api/endpoint.h \
	engine/api/endpoints.def \
	engine/api/health.c \
	engine/api/models.c \
	engine/api/models.h \
	engine/api/response_id.c \
	engine/api/response_id.h \
	engine/api/responses.c \
	engine/api/responses_request.c \
	engine/api/responses_request.h
