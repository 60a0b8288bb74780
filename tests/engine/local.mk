ENGINE_SCENARIOS = \
	tests/engine/api.test.mjs \
	tests/engine/broken-answers.test.mjs \
	tests/engine/dead-connections.test.mjs \
	tests/engine/demo.test.mjs \
	tests/engine/docs.test.mjs \
	tests/engine/inbound.test.mjs \
	tests/engine/lifecycle.test.mjs \
	tests/engine/limits.test.mjs \
	tests/engine/missing-secrets.test.mjs \
	tests/engine/providers.test.mjs \
	tests/engine/refusals.test.mjs \
	tests/engine/renewal.test.mjs \
	tests/engine/secrets.test.mjs \
	tests/engine/sessions.test.mjs \
	tests/engine/webchat.test.mjs \
	tests/engine/workers.test.mjs
TESTS += $(ENGINE_SCENARIOS)
EXTRA_DIST += $(ENGINE_SCENARIOS) tests/engine/demo.mjs

if HAVE_CMOCKA
check_PROGRAMS += tests/engine/confine_test tests/engine/redact_test
TESTS += tests/engine/confine_test tests/engine/redact_test
tests_engine_redact_test_LDADD = $(ENGINE_LINK) $(CMOCKA_LIBS)
tests_engine_confine_test_LDADD = $(ENGINE_LINK) $(CMOCKA_LIBS)
endif
