MODEL_SCENARIOS = \
	tests/models/stand-in-refusals.test.mjs \
	tests/models/stand-in-streams.test.mjs
TESTS += $(MODEL_SCENARIOS)
EXTRA_DIST += $(MODEL_SCENARIOS) tests/models/clients.mjs
