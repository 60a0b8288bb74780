libengine_a_SOURCES += \
	engine/sandbox/filter.h \
	engine/sandbox/filters.def \
	engine/sandbox/process.h \
	engine/sandbox/request.h \
	engine/sandbox/workspace.h
