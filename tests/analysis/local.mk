ANALYSIS_TESTS = \
	tests/analysis/diff.test.mjs \
	tests/analysis/diff_property.test.mjs \
	tests/analysis/expect.test.mjs \
	tests/analysis/formats.test.mjs \
	tests/analysis/grants.test.mjs \
	tests/analysis/graph.test.mjs \
	tests/analysis/senders_property.test.mjs
TESTS += $(ANALYSIS_TESTS)
EXTRA_DIST += $(ANALYSIS_TESTS) tests/analysis/helpers.mjs
