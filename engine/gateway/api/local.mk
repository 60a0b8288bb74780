libengine_a_SOURCES += \
	engine/gateway/api/bridge.c \
	engine/gateway/api/chat_request.c \
	engine/gateway/api/chat_request.h \
	engine/gateway/api/client_tools.c \
	engine/gateway/api/client_tools.h \
	engine/gateway/api/client_turn.c \
	engine/gateway/api/client_turn.h \
	engine/gateway/api/completions.c \
	engine/gateway/api/content.c \
	engine/gateway/api/content.h \
	engine/gateway/api/dialogue.c \
	engine/gateway/api/dialogue.h \
	engine/gateway/api/health.c \
	engine/gateway/api/models.c \
	engine/gateway/api/models.h \
	engine/gateway/api/mount.c \
	engine/gateway/api/mount.h \
	engine/gateway/api/response_id.c \
	engine/gateway/api/response_id.h \
	engine/gateway/api/responses.c \
	engine/gateway/api/responses_request.c \
	engine/gateway/api/responses_request.h
