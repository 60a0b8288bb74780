noinst_LIBRARIES += libartifact.a
libartifact_a_SOURCES = \
	stdlib/artifact/admission.h \
	stdlib/artifact/artifact.h \
	stdlib/artifact/limits.c \
	stdlib/artifact/limits.def \
	stdlib/artifact/limits.h \
	stdlib/artifact/manifest.c \
	stdlib/artifact/manifest.h \
	stdlib/artifact/model.c \
	stdlib/artifact/model.h \
	stdlib/artifact/router.h \
	stdlib/artifact/secret.c \
	stdlib/artifact/secret.h \
	stdlib/artifact/settings.c \
	stdlib/artifact/settings.h
