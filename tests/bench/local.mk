# make bench [BENCH="routing turns"]
.PHONY: bench
bench: all $(EXTRA_PROGRAMS)
	@OCL_BUILD='$(abs_top_builddir)' $(srcdir)/tests/run $(srcdir)/tests/bench/run.mjs $(BENCH)

EXTRA_DIST += tests/bench
