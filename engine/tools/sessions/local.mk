libengine_a_SOURCES += \
	engine/tools/sessions/sessions.c \
	engine/tools/sessions/tools.def
