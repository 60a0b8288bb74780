libengine_a_SOURCES += engine/tools/skills/tools.def
