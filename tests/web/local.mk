WEB_TESTS = \
	tests/web/browser.test.mjs \
	tests/web/company.test.mjs \
	tests/web/fetch.test.mjs \
	tests/web/github.test.mjs \
	tests/web/guard.test.mjs \
	tests/web/search.test.mjs

TESTS += $(WEB_TESTS)
EXTRA_DIST += $(WEB_TESTS) tests/web/support.mjs

if HAVE_CMOCKA
check_PROGRAMS += tests/web/address_guard_test
TESTS += tests/web/address_guard_test
tests_web_address_guard_test_LDADD = $(ENGINE_LINK) $(CMOCKA_LIBS)
endif
