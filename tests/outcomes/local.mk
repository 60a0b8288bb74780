OUTCOME_SCENARIOS = \
	tests/outcomes/compaction.test.mjs \
	tests/outcomes/halts.test.mjs \
	tests/outcomes/outages.test.mjs \
	tests/outcomes/prompt.test.mjs \
	tests/outcomes/remedies.test.mjs \
	tests/outcomes/replies.test.mjs \
	tests/outcomes/reruns.test.mjs
TESTS += $(OUTCOME_SCENARIOS)
EXTRA_DIST += $(OUTCOME_SCENARIOS) tests/outcomes/support.mjs

if HAVE_CMOCKA
check_PROGRAMS += tests/outcomes/failure_test tests/outcomes/text_filter_test
TESTS += tests/outcomes/failure_test tests/outcomes/text_filter_test
tests_outcomes_failure_test_LDADD = $(ENGINE_LINK) $(CMOCKA_LIBS)
tests_outcomes_text_filter_test_LDADD = $(ENGINE_LINK) $(CMOCKA_LIBS)
endif
