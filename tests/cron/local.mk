CRON_TESTS = \
	tests/cron/compile.test.mjs \
	tests/cron/runs.test.mjs \
	tests/cron/schedule.test.mjs \
	tests/cron/scheduler.test.mjs
TESTS += $(CRON_TESTS)
EXTRA_DIST += $(CRON_TESTS) tests/cron/support.mjs

check_PROGRAMS += tests/cron/next_runs
tests_cron_next_runs_LDADD = libgrammar.a $(STDLIB) $(BASE_LIBS)
EXTRA_tests_cron_next_runs_DEPENDENCIES = $(STDLIB)
