libengine_a_SOURCES += \
	engine/tools/files/apply_patch.c \
	engine/tools/files/changes.c \
	engine/tools/files/changes.h \
	engine/tools/files/edit.c \
	engine/tools/files/file_tool.c \
	engine/tools/files/file_tool.h \
	engine/tools/files/ls.c \
	engine/tools/files/patch.h \
	engine/tools/files/patch_apply.c \
	engine/tools/files/patch_parse.c \
	engine/tools/files/read.c \
	engine/tools/files/replace.c \
	engine/tools/files/replace.h \
	engine/tools/files/write.c

TOOL_SPECS += \
	engine/tools/files/apply_patch.json \
	engine/tools/files/edit.json \
	engine/tools/files/ls.json \
	engine/tools/files/read.json \
	engine/tools/files/write.json
