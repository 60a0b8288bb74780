RULES_TESTS = \
	tests/rules/pages.test.mjs
TESTS += $(RULES_TESTS)
EXTRA_DIST += $(RULES_TESTS) tests/rules/support.mjs
