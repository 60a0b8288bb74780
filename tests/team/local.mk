TEAM_SCENARIOS = \
	tests/team/compaction.test.mjs \
	tests/team/delegate.test.mjs \
	tests/team/lookup.test.mjs \
	tests/team/reports.test.mjs \
	tests/team/reset.test.mjs
TESTS += $(TEAM_SCENARIOS)
EXTRA_DIST += $(TEAM_SCENARIOS) tests/team/support.mjs
