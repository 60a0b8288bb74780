libengine_a_SOURCES += \
	engine/gateway/services/github.c \
	engine/gateway/services/key.c \
	engine/gateway/services/message.c \
	engine/gateway/services/service.c \
	engine/gateway/services/service.h \
	engine/gateway/services/services.def

include engine/gateway/services/memory/local.mk
include engine/gateway/services/team/local.mk
