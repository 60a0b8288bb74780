include compiler/analysis.mk
include packaging/local.mk

ANALYSIS_TESTS = \
	tests/analysis/diff_property.test.mjs
TESTS += $(ANALYSIS_TESTS)
EXTRA_DIST += $(ANALYSIS_TESTS)
