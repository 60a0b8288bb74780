libengine_a_SOURCES += \
	engine/gateway/gateway.c \
	engine/gateway/gateway.h \
	engine/gateway/warnings.c \
	engine/gateway/warnings.h

include engine/gateway/api/local.mk
include engine/gateway/control/local.mk
include engine/gateway/cron/local.mk
include engine/gateway/delivery/local.mk
include engine/gateway/dispatch/local.mk
include engine/gateway/http/local.mk
include engine/gateway/intake/local.mk
include engine/gateway/runtime/local.mk
include engine/gateway/services/local.mk
include engine/gateway/webchat/local.mk
