libengine_a_SOURCES += engine/tools/shell/tools.def
