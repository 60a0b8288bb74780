CLUSTER_SCENARIOS = \
	tests/cluster/accounts.test.mjs \
	tests/cluster/pins.test.mjs \
	tests/cluster/queue.test.mjs \
	tests/cluster/members.test.mjs \
	tests/cluster/notes.test.mjs \
	tests/cluster/outbox.test.mjs \
	tests/cluster/pairing.test.mjs \
	tests/cluster/storage.test.mjs \
	tests/cluster/store.test.mjs
	tests/cluster/notes.test.mjs \
	tests/cluster/token.test.mjs \
	tests/cluster/members.test.mjs
TESTS += $(CLUSTER_SCENARIOS)
EXTRA_DIST += $(CLUSTER_SCENARIOS) tests/cluster/support.mjs
EXTRA_DIST += tests/cluster/bots.mjs
