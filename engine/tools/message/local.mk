libengine_a_SOURCES += \
	engine/tools/message/message.c \
	engine/tools/message/tools.def
TOOL_SPECS += \
	engine/tools/message/message.json
