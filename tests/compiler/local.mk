COMPILER_TESTS = \
	tests/compiler/admission.test.mjs \
	tests/compiler/affinity.test.mjs \
	tests/compiler/artifact.test.mjs \
	tests/compiler/commands.test.mjs \
	tests/compiler/manifest.test.mjs \
	tests/compiler/migrating.test.mjs \
	tests/compiler/models.test.mjs \
	tests/compiler/routing.test.mjs \
	tests/compiler/unsupported.test.mjs
TESTS += $(COMPILER_TESTS)
EXTRA_DIST += $(COMPILER_TESTS) tests/compiler/helpers.mjs tests/compiler/sample.json5

if HAVE_CMOCKA
check_PROGRAMS += tests/compiler/verify_test
TESTS += tests/compiler/verify_test
tests_compiler_verify_test_LDADD = $(UNIT_LIBS)
EXTRA_tests_compiler_verify_test_DEPENDENCIES = $(STDLIB) tests/compiler/sample.bin
endif

tests/compiler/sample.bin: tests/compiler/sample.json5 occ$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) tests/compiler && ./occ $(srcdir)/tests/compiler/sample.json5 -o $@

EXTRA_PROGRAMS += tests/bench/route_bench
tests_bench_route_bench_LDADD = $(STDLIB) $(BASE_LIBS)
EXTRA_tests_bench_route_bench_DEPENDENCIES = $(STDLIB)
CLEANFILES += tests/bench/route_bench tests/compiler/sample.bin
