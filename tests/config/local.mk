CONFIG_TESTS = \
	tests/config/fix.test.mjs \
	tests/config/golden.test.mjs \
	tests/config/include.test.mjs \
	tests/config/parse.test.mjs \
	tests/config/schema.test.mjs \
	tests/config/variables.test.mjs
TESTS += $(CONFIG_TESTS)
EXTRA_DIST += $(CONFIG_TESTS) \
	tests/config/golden \
	tests/config/retired-samples.mjs \
	tests/config/support.mjs \
	tests/config/verdict-samples.mjs

.PHONY: update-goldens
update-goldens: all
	$(AM_TESTS_ENVIRONMENT) UPDATE_GOLDENS=1 $(srcdir)/tests/run $(srcdir)/tests/config/golden.test.mjs
