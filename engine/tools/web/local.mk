libengine_a_SOURCES += engine/tools/web/tools.def
