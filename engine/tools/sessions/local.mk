libengine_a_SOURCES += engine/tools/sessions/sessions.c

TOOL_SPECS += \
	engine/tools/sessions/sessions_history.json \
	engine/tools/sessions/sessions_list.json \
	engine/tools/sessions/sessions_send.json \
	engine/tools/sessions/sessions_spawn.json
