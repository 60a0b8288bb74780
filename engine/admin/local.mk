libengine_a_SOURCES += \
	engine/admin/admin.c \
	engine/admin/admin.h \
	engine/admin/archive.c \
	engine/admin/archive.h \
	engine/admin/backup.c \
	engine/admin/cluster_import.c \
	engine/admin/cluster_tables.c \
	engine/admin/cluster_tables.h \
	engine/admin/erasure.c \
	engine/admin/erasure.h \
	engine/admin/erasure_cluster.c \
	engine/admin/erasure_database.c \
	engine/admin/files.c \
	engine/admin/files.h \
	engine/admin/forget.c \
	engine/admin/import.c \
	engine/admin/move.c \
	engine/admin/move.h \
	engine/admin/person.c \
	engine/admin/person.h \
	engine/admin/sessions.c

CLUSTER_LUA += engine/admin/admin.lua
