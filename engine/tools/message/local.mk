libengine_a_SOURCES += engine/tools/message/message.c

TOOL_SPECS += \
	engine/tools/message/message.json
