# One make for the whole tree: each folder adds to these lists in its local.mk.
bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
BUILT_SOURCES =
CLEANFILES =
dist_doc_DATA = README.md
dist_man_MANS =
EXTRA_DIST = CHANGELOG.md LICENSE bootstrap

AM_CPPFLAGS = -include config.h -iquote $(top_srcdir) -iquote $(top_builddir) \
	$(BASE_CFLAGS) $(XXHASH_CFLAGS) $(COMPILER_CFLAGS) $(ENGINE_CFLAGS)
AM_CFLAGS = -std=gnu17 $(WARNING_CFLAGS) $(CHECKING_CFLAGS) -fPIE -Wa,-I$(top_srcdir)
LINKER_FLAGS = -Wl,--as-needed -Wl,-z,relro -Wl,-z,now -Wl,-z,noexecstack
AM_LDFLAGS = -pie $(LINKER_FLAGS)
ARFLAGS = cr

# What every program links last.
STDLIB = libartifact.a libbase.a

include stdlib/base/local.mk
include stdlib/artifact/local.mk
include stdlib/prelude/local.mk
include grammar/local.mk
include compiler/local.mk
include engine/local.mk
include examples/local.mk
include doc/local.mk
include packaging/local.mk
include tests/local.mk
