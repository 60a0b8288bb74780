libengine_a_SOURCES += \
	engine/tools/shell/exec.c \
	engine/tools/shell/jobs.c \
	engine/tools/shell/jobs.h \
	engine/tools/shell/process.c

TOOL_SPECS += \
	engine/tools/shell/exec.json \
	engine/tools/shell/process.json
