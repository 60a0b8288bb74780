SERVER_SCENARIOS = \
	tests/server/ai-sdk.test.mjs \
	tests/server/files.test.mjs \
	tests/server/responses.test.mjs \
	tests/server/streams.test.mjs \
	tests/server/tools.test.mjs
TESTS += $(SERVER_SCENARIOS)
EXTRA_DIST += $(SERVER_SCENARIOS) tests/server/support.mjs
