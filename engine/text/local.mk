libengine_a_SOURCES += \
	engine/text/base64.c \
	engine/text/base64.h \
	engine/text/crypto.c \
	engine/text/crypto.h \
	engine/text/image.c \
	engine/text/image.h \
	engine/text/lines.c \
	engine/text/lines.h \
	engine/text/markdown.c \
	engine/text/markdown.h \
	engine/text/redact.c \
	engine/text/redact.h
