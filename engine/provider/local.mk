libengine_a_SOURCES += \
	engine/provider/answer.c \
	engine/provider/answer.h \
	engine/provider/anthropic.c \
	engine/provider/completion.c \
	engine/provider/completion.h \
	engine/provider/failure.c \
	engine/provider/failure.h \
	engine/provider/openai.c \
	engine/provider/provider.c \
	engine/provider/provider.h \
	engine/provider/providers.def
