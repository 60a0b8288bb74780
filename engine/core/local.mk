libengine_a_SOURCES += \
	engine/core/backoff.c \
	engine/core/backoff.h \
	engine/core/base64.c \
	engine/core/base64.h \
	engine/core/beneath.c \
	engine/core/beneath.h \
	engine/core/clock.c \
	engine/core/clock.h \
	engine/core/database.c \
	engine/core/database.h \
	engine/core/image.c \
	engine/core/image.h \
	engine/core/log.c \
	engine/core/log.h \
	engine/core/loop.c \
	engine/core/loop.h \
	engine/core/markdown.c \
	engine/core/markdown.h \
	engine/core/notify.c \
	engine/core/notify.h \
	engine/core/redact.c \
	engine/core/redact.h \
	engine/core/roots.c \
	engine/core/roots.h \
	engine/core/secret.c \
	engine/core/secret.h
