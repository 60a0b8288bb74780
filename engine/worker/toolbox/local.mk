libengine_a_SOURCES += \
	engine/worker/toolbox/arguments.c \
	engine/worker/toolbox/arguments.h \
	engine/worker/toolbox/coercion.c \
	engine/worker/toolbox/coercion.h \
	engine/worker/toolbox/tool_round.c \
	engine/worker/toolbox/tool_round.h \
	engine/worker/toolbox/toolbox.c \
	engine/worker/toolbox/toolbox.h
