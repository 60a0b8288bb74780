libengine_a_SOURCES += \
	engine/providers/answer.c \
	engine/providers/answer.h \
	engine/providers/chat.c \
	engine/providers/completion.c \
	engine/providers/completion.h \
	engine/providers/encode.c \
	engine/providers/encode.h \
	engine/providers/endpoint.c \
	engine/providers/endpoint.h \
	engine/providers/failure.c \
	engine/providers/failure.h \
	engine/providers/gemini.c \
	engine/providers/messages.c \
	engine/providers/ollama.c \
	engine/providers/provider.c \
	engine/providers/provider.h \
	engine/providers/providers.def \
	engine/providers/responses.c \
	engine/providers/schema.c \
	engine/providers/schema.h \
	engine/providers/seam.c \
	engine/providers/seam.h \
	engine/providers/text_filter.c \
	engine/providers/text_filter.h
