libengine_a_SOURCES += \
	engine/spawner/order.h \
	engine/spawner/serve.c \
	engine/spawner/spawner.c \
	engine/spawner/spawner.h
