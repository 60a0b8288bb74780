UPGRADE_SCENARIOS = \
	tests/upgrade/kills.test.mjs \
	tests/upgrade/old-data.test.mjs
TESTS += $(UPGRADE_SCENARIOS)
EXTRA_DIST += $(UPGRADE_SCENARIOS) \
	tests/upgrade/deployment.mjs \
	tests/upgrade/fixture.mjs \
	tests/upgrade/fixtures \
	tests/upgrade/record.mjs \
	tests/upgrade/slow_disk.c \
	tests/upgrade/snapshot.mjs
