libengine_a_SOURCES += \
	engine/tools/skills/catalog.c \
	engine/tools/skills/catalog.h \
	engine/tools/skills/front_matter.c \
	engine/tools/skills/front_matter.h \
	engine/tools/skills/script.c \
	engine/tools/skills/script.h \
	engine/tools/skills/search.c \
	engine/tools/skills/search.h
