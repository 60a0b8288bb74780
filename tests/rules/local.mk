RULES_TESTS = \
	tests/rules/pages.test.mjs \
	tests/rules/properties.test.mjs \
	tests/rules/rules.test.mjs \
	tests/rules/silence.test.mjs
TESTS += $(RULES_TESTS)
EXTRA_DIST += $(RULES_TESTS) tests/rules/support.mjs
