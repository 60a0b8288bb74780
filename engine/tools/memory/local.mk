libengine_a_SOURCES += \
	engine/tools/memory/get.c \
	engine/tools/memory/inquiry.c \
	engine/tools/memory/inquiry.h \
	engine/tools/memory/search.c \
	engine/tools/memory/store.c

TOOL_SPECS += \
	engine/tools/memory/memory_get.json \
	engine/tools/memory/memory_search.json \
	engine/tools/memory/memory_store.json
