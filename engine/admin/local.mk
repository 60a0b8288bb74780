libengine_a_SOURCES += \
	engine/admin/admin.c \
	engine/admin/admin.h \
	engine/admin/archive.c \
	engine/admin/archive.h \
	engine/admin/backup.c \
	engine/admin/files.c \
	engine/admin/files.h \
	engine/admin/forget.c \
	engine/admin/import.c \
	engine/admin/move.c \
	engine/admin/person.c \
	engine/admin/person.h \
	engine/admin/sessions.c
