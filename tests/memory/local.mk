MEMORY_SCENARIOS = \
	tests/memory/cut-off.test.mjs \
	tests/memory/embeddings.test.mjs \
	tests/memory/files.test.mjs \
	tests/memory/notes.test.mjs \
	tests/memory/privacy.test.mjs
EXTRA_DIST += $(MEMORY_SCENARIOS) tests/memory/model.mjs tests/memory/support.mjs

if WITH_ENGINE
TESTS += $(MEMORY_SCENARIOS)
EXTRA_PROGRAMS += tests/bench/memory_bench
if HAVE_CMOCKA
check_PROGRAMS += tests/memory/collection_test
TESTS += tests/memory/collection_test
endif
endif

MEMORY_SAMPLE = tests/memory/sample.c tests/memory/sample.h
tests_memory_collection_test_SOURCES = tests/memory/collection_test.c $(MEMORY_SAMPLE)
tests_memory_collection_test_LDADD = $(ENGINE_LINK) $(CMOCKA_LIBS)
tests_bench_memory_bench_SOURCES = tests/bench/memory_bench.c $(MEMORY_SAMPLE)
tests_bench_memory_bench_LDADD = $(ENGINE_LINK)
CLEANFILES += tests/bench/memory_bench
