libengine_a_SOURCES += \
	engine/gateway/runtime/deployment.c \
	engine/gateway/runtime/deployment.h \
	engine/gateway/runtime/node.c \
	engine/gateway/runtime/node.h \
	engine/gateway/runtime/options.h \
	engine/gateway/runtime/programs.c \
	engine/gateway/runtime/programs.h \
	engine/gateway/runtime/reloader.c \
	engine/gateway/runtime/reloader.h \
	engine/gateway/runtime/renewal.c \
	engine/gateway/runtime/renewal.h \
	engine/gateway/runtime/runtime.c \
	engine/gateway/runtime/runtime.h \
	engine/gateway/runtime/schema.h \
	engine/gateway/runtime/secret_program.c \
	engine/gateway/runtime/secret_program.h \
	engine/gateway/runtime/state_dir.c \
	engine/gateway/runtime/state_dir.h \
	engine/gateway/runtime/survey.c \
	engine/gateway/runtime/survey.h \
	engine/gateway/runtime/token.c \
	engine/gateway/runtime/token.h \
	engine/gateway/runtime/vault.c \
	engine/gateway/runtime/vault.h
