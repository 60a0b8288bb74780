libengine_a_SOURCES += \
	engine/cli/admin/admin.c \
	engine/cli/admin/admin.h \
	engine/cli/admin/archive.c \
	engine/cli/admin/archive.h \
	engine/cli/admin/backup.c \
	engine/cli/admin/cluster_import.c \
	engine/cli/admin/erasure.c \
	engine/cli/admin/erasure.h \
	engine/cli/admin/erasure_cluster.c \
	engine/cli/admin/erasure_database.c \
	engine/cli/admin/files.c \
	engine/cli/admin/files.h \
	engine/cli/admin/forget.c \
	engine/cli/admin/import.c \
	engine/cli/admin/move.c \
	engine/cli/admin/move.h \
	engine/cli/admin/person.c \
	engine/cli/admin/person.h \
	engine/cli/admin/sessions.c \
	engine/cli/admin/tables.c \
	engine/cli/admin/tables.h
CLUSTER_LUA += engine/cli/admin/admin.lua
