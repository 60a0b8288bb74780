libengine_a_SOURCES += \
	engine/memory/shelf.c \
	engine/memory/shelf.h \
	engine/memory/sketch.c \
	engine/memory/sketch.h \
	engine/memory/space.c \
	engine/memory/space.h \
	engine/memory/stored.c \
	engine/memory/stored.h \
	engine/memory/vector_index.c \
	engine/memory/vector_index.h
