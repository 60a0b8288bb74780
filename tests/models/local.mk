MODEL_SCENARIOS = \
	tests/models/doctor.test.mjs \
	tests/models/endings.test.mjs \
	tests/models/parameters.test.mjs \
	tests/models/pictures.test.mjs \
	tests/models/prompt-cost.test.mjs \
	tests/models/providers.test.mjs \
	tests/models/real-ollama.test.mjs \
	tests/models/reasoning.test.mjs \
	tests/models/stand-in-refusals.test.mjs \
	tests/models/stand-in-streams.test.mjs
TESTS += $(MODEL_SCENARIOS)
EXTRA_DIST += $(MODEL_SCENARIOS) tests/models/clients.mjs tests/models/prompt-cost.mjs tests/models/support.mjs
