# make soak [TURNS=200000] [NODES=1] [SEED=1]
TURNS = 200000
NODES = 1
SEED = 1

.PHONY: soak
soak: all
	@OCL_BUILD='$(abs_top_builddir)' $(srcdir)/tests/run $(srcdir)/tests/soak/run.mjs $(TURNS) $(NODES) $(SEED)

TESTS += tests/soak/soak.test.mjs
EXTRA_DIST += \
	tests/soak/gauges.mjs \
	tests/soak/run.mjs \
	tests/soak/soak.mjs \
	tests/soak/soak.test.mjs \
	tests/soak/traffic.mjs
