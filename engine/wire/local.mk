libengine_a_SOURCES += \
	engine/wire/delivery.c \
	engine/wire/delivery.h \
	engine/wire/inbound.h \
	engine/wire/link.c \
	engine/wire/link.h \
	engine/wire/message.c \
	engine/wire/message.h \
	engine/wire/messages.def \
	engine/wire/outcomes.def \
	engine/wire/protocol.c \
	engine/wire/protocol.h \
	engine/wire/reasoning_details.c \
	engine/wire/reasoning_details.h \
	engine/wire/service_client.c \
	engine/wire/service_client.h \
	engine/wire/service_requests.c \
	engine/wire/service_requests.h \
	engine/wire/storage.c \
	engine/wire/storage.h

include engine/wire/github/local.mk
