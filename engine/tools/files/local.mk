libengine_a_SOURCES += engine/tools/files/tools.def
