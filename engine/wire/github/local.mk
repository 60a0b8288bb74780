libengine_a_SOURCES += \
	engine/wire/github/operations.def \
	engine/wire/github/request.c \
	engine/wire/github/request.h \
	engine/wire/github/rest.c \
	engine/wire/github/rest.h
