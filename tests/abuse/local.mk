ABUSE_SCENARIOS = \
	tests/abuse/clients.test.mjs \
	tests/abuse/clock.test.mjs \
	tests/abuse/damage.test.mjs \
	tests/abuse/disk.test.mjs \
	tests/abuse/fixed-limits.test.mjs \
	tests/abuse/limits.test.mjs \
	tests/abuse/providers.test.mjs \
	tests/abuse/senders.test.mjs \
	tests/abuse/web-limits.test.mjs
TESTS += $(ABUSE_SCENARIOS)
EXTRA_DIST += $(ABUSE_SCENARIOS) tests/abuse/support.mjs tests/abuse/time-limits.mjs
