EXTRA_PROGRAMS += tests/bench/route_bench
tests_bench_route_bench_LDADD = $(STDLIB) $(BASE_LIBS)
CLEANFILES += tests/bench/route_bench
