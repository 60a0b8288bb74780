libengine_a_SOURCES += \
	engine/ipc/datagram.c \
	engine/ipc/datagram.h \
	engine/ipc/launch.c \
	engine/ipc/launch.h \
	engine/ipc/link.c \
	engine/ipc/link.h \
	engine/ipc/message.c \
	engine/ipc/message.h \
	engine/ipc/messages.def \
	engine/ipc/outcomes.def \
	engine/ipc/pipe.c \
	engine/ipc/pipe.h \
	engine/ipc/reasoning_details.c \
	engine/ipc/reasoning_details.h \
	engine/ipc/storage.c \
	engine/ipc/storage.h \
	engine/ipc/protocol.c \
	engine/ipc/protocol.h
