PACKAGING_TESTS = \
	tests/packaging/init.test.mjs \
	tests/packaging/integrations.test.mjs \
	tests/packaging/notify.test.mjs
TESTS += $(PACKAGING_TESTS)
EXTRA_DIST += $(PACKAGING_TESTS) tests/packaging/check-debs
