noinst_LIBRARIES += libartifact.a
libartifact_a_SOURCES = \
	stdlib/artifact/access.c \
	stdlib/artifact/access.h \
	stdlib/artifact/admission.c \
	stdlib/artifact/admission.h \
	stdlib/artifact/artifact.c \
	stdlib/artifact/artifact.h \
	stdlib/artifact/grants.c \
	stdlib/artifact/grants.h \
	stdlib/artifact/ids.c \
	stdlib/artifact/ids.h \
	stdlib/artifact/index.c \
	stdlib/artifact/index.h \
	stdlib/artifact/layout.h \
	stdlib/artifact/limits.c \
	stdlib/artifact/limits.def \
	stdlib/artifact/limits.h \
	stdlib/artifact/manifest.c \
	stdlib/artifact/manifest.h \
	stdlib/artifact/model.c \
	stdlib/artifact/model.h \
	stdlib/artifact/route_input.c \
	stdlib/artifact/router.c \
	stdlib/artifact/router.h \
	stdlib/artifact/sandbox.c \
	stdlib/artifact/sandbox.h \
	stdlib/artifact/secret.c \
	stdlib/artifact/secret.h \
	stdlib/artifact/session_key.c \
	stdlib/artifact/session_key.h \
	stdlib/artifact/settings.c \
	stdlib/artifact/settings.h \
	stdlib/artifact/table.c \
	stdlib/artifact/table.h \
	stdlib/artifact/verify.c
