# Unit tests are cmocka programs. Scenario tests are *.test.mjs files that drive the built programs.
UNIT_LIBS = $(STDLIB) $(BASE_LIBS) $(CMOCKA_LIBS)
TEST_EXTENSIONS = .mjs
MJS_LOG_COMPILER = timeout 900 $(srcdir)/tests/run
AM_TESTS_ENVIRONMENT = export OCL_BUILD='$(abs_top_builddir)';

EXTRA_DIST += tests/run tests/support tests/package.json tests/package-lock.json

include tests/unit/local.mk
include tests/config/local.mk
include tests/compiler/local.mk
include tests/engine/local.mk
include tests/models/local.mk
include tests/outcomes/local.mk
include tests/sandbox/local.mk
include tests/server/local.mk
include tests/tools/local.mk
include tests/team/local.mk
include tests/web/local.mk
include tests/memory/local.mk
include tests/cron/local.mk
include tests/channels/local.mk
include tests/rules/local.mk
include tests/analysis/local.mk
include tests/stores/local.mk
include tests/packaging/local.mk
include tests/docs/local.mk
include tests/layers/local.mk
include tests/cluster/local.mk
include tests/upgrade/local.mk
include tests/abuse/local.mk
include tests/fuzz/local.mk
include tests/bench/local.mk
include tests/soak/local.mk
include tests/coverage/local.mk

# The tarball has no npm packages, so its tests borrow the checkout's.
distcheck-hook:
	chmod u+w $(distdir)/tests
	ln -s $(abs_srcdir)/tests/node_modules $(distdir)/tests/node_modules

.PHONY: print-lint-flags
print-lint-flags:
	@echo -include $(abs_top_builddir)/config.h -iquote . \
	    -iquote $(abs_top_builddir) $(BASE_CFLAGS) $(XXHASH_CFLAGS) $(COMPILER_CFLAGS) \
	    $(ENGINE_CFLAGS) $(CMOCKA_CFLAGS) -std=gnu17
EXTRA_DIST += tests/lint tests/eslint.config.mjs .clang-format .clang-tidy .luacheckrc
