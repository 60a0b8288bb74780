noinst_LIBRARIES += libprelude.a
libprelude_a_SOURCES = \
	stdlib/prelude/channels.c \
	stdlib/prelude/channels.h \
	stdlib/prelude/defaults.c \
	stdlib/prelude/defaults.h \
	stdlib/prelude/providers.c \
	stdlib/prelude/providers.h \
	stdlib/prelude/tools.c \
	stdlib/prelude/tools.def \
	stdlib/prelude/tools.h \
	stdlib/prelude/unsupported.c \
	stdlib/prelude/unsupported.h
