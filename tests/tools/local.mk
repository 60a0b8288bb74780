TOOL_SCENARIOS = \
	tests/tools/arguments.test.mjs \
	tests/tools/dialects.test.mjs \
	tests/tools/failed-changes.test.mjs \
	tests/tools/files.test.mjs \
	tests/tools/grants.test.mjs \
	tests/tools/interruption.test.mjs \
	tests/tools/loop.test.mjs \
	tests/tools/mcp.test.mjs \
	tests/tools/order.test.mjs \
	tests/tools/patch.test.mjs \
	tests/tools/scripts.test.mjs \
	tests/tools/skill-folders.test.mjs \
	tests/tools/specs.test.mjs
TESTS += $(TOOL_SCENARIOS)
EXTRA_DIST += $(TOOL_SCENARIOS) tests/tools/odd-server.mjs tests/tools/support.mjs
