libengine_a_SOURCES += \
	engine/sandbox/capture.c \
	engine/sandbox/filter.h \
	engine/sandbox/filters.def \
	engine/sandbox/guest_folder.c \
	engine/sandbox/guest_folder.h \
	engine/sandbox/launch.c \
	engine/sandbox/launch.h \
	engine/sandbox/layout.c \
	engine/sandbox/layout.h \
	engine/sandbox/process.c \
	engine/sandbox/process.h \
	engine/sandbox/request.c \
	engine/sandbox/request.h \
	engine/sandbox/syscall_filter.c \
	engine/sandbox/syscall_filter.h \
	engine/sandbox/view.c \
	engine/sandbox/view.h \
	engine/sandbox/workspace.c \
	engine/sandbox/workspace.h
