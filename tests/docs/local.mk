DOCS_TESTS = \
	tests/docs/examples.test.mjs \
	tests/docs/references.test.mjs
TESTS += $(DOCS_TESTS)
EXTRA_DIST += $(DOCS_TESTS) tests/docs/pages.mjs
