CHAT_TESTS = \
	tests/chat/mocks.test.mjs
TESTS += $(CHAT_TESTS)
EXTRA_DIST += $(CHAT_TESTS) \
	tests/chat/discord.mjs \
	tests/chat/service.mjs \
	tests/chat/slack.mjs
