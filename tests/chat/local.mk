CHAT_TESTS = \
	tests/chat/both.test.mjs \
	tests/chat/discord.test.mjs \
	tests/chat/docs.test.mjs \
	tests/chat/mocks.test.mjs \
	tests/chat/slack.test.mjs \
	tests/chat/websocket.test.mjs
TESTS += $(CHAT_TESTS)
EXTRA_DIST += $(CHAT_TESTS) \
	tests/chat/discord.mjs \
	tests/chat/service.mjs \
	tests/chat/slack.mjs \
	tests/chat/start.mjs
