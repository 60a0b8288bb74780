libengine_a_SOURCES += \
	engine/provider/answer.c \
	engine/provider/answer.h \
	engine/provider/chat.c \
	engine/provider/completion.c \
	engine/provider/completion.h \
	engine/provider/encode.c \
	engine/provider/encode.h \
	engine/provider/endpoint.c \
	engine/provider/endpoint.h \
	engine/provider/failure.c \
	engine/provider/failure.h \
	engine/provider/gemini.c \
	engine/provider/messages.c \
	engine/provider/ollama.c \
	engine/provider/provider.c \
	engine/provider/provider.h \
	engine/provider/providers.def \
	engine/provider/responses.c \
	engine/provider/schema.c \
	engine/provider/schema.h \
	engine/provider/seam.c \
	engine/provider/seam.h \
	engine/provider/text_filter.c \
	engine/provider/text_filter.h
