# make bench [BENCH="routing turns"]
.PHONY: bench
bench: all $(EXTRA_PROGRAMS)
	@OCL_BUILD='$(abs_top_builddir)' $(srcdir)/tests/run $(srcdir)/tests/bench/run.mjs $(BENCH)

EXTRA_DIST += \
	tests/bench/channels.bench.mjs \
	tests/bench/cluster.bench.mjs \
	tests/bench/commands.bench.mjs \
	tests/bench/compile.bench.mjs \
	tests/bench/configs.mjs \
	tests/bench/cron.bench.mjs \
	tests/bench/fleet.bench.mjs \
	tests/bench/knowledge.bench.mjs \
	tests/bench/large.bench.mjs \
	tests/bench/load.mjs \
	tests/bench/measure.mjs \
	tests/bench/memory-corpus.mjs \
	tests/bench/memory.bench.mjs \
	tests/bench/openclaw.bench.mjs \
	tests/bench/openclaw/mock.mjs \
	tests/bench/openclaw/offline.mjs \
	tests/bench/openclaw/products.mjs \
	tests/bench/openclaw/route.mjs \
	tests/bench/openclaw/serving.mjs \
	tests/bench/prompt.bench.mjs \
	tests/bench/recall.bench.mjs \
	tests/bench/routing.bench.mjs \
	tests/bench/run.mjs \
	tests/bench/sandbox.bench.mjs \
	tests/bench/shapes.bench.mjs \
	tests/bench/stores.bench.mjs \
	tests/bench/tools.bench.mjs \
	tests/bench/turns.bench.mjs \
	tests/bench/web.bench.mjs
