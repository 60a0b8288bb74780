libengine_a_SOURCES += \
	engine/keeper/bubblewrap.c \
	engine/keeper/cgroup.c \
	engine/keeper/cgroup.h \
	engine/keeper/child.c \
	engine/keeper/child.h \
	engine/keeper/container.c \
	engine/keeper/container.h \
	engine/keeper/denied_calls.c \
	engine/keeper/denied_calls.h \
	engine/keeper/docker.c \
	engine/keeper/docker_api.c \
	engine/keeper/docker_api.h \
	engine/keeper/docker_frames.c \
	engine/keeper/docker_frames.h \
	engine/keeper/family.c \
	engine/keeper/family.h \
	engine/keeper/keeper.c \
	engine/keeper/keeper.h \
	engine/keeper/mount_plan.c \
	engine/keeper/mount_plan.h \
	engine/keeper/quota.c \
	engine/keeper/quota.h \
	engine/keeper/task.c \
	engine/keeper/task.h
