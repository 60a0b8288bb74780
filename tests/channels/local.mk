CHANNEL_SCENARIOS = \
	tests/channels/changes.test.mjs \
	tests/channels/company.test.mjs \
	tests/channels/delivery.test.mjs \
	tests/channels/discord-and-slack.test.mjs \
	tests/channels/discord.test.mjs \
	tests/channels/docs.test.mjs \
	tests/channels/full-disk.test.mjs \
	tests/channels/kills.test.mjs \
	tests/channels/markup.test.mjs \
	tests/channels/message-tool.test.mjs \
	tests/channels/mocks.test.mjs \
	tests/channels/operator.test.mjs \
	tests/channels/resumed.test.mjs \
	tests/channels/sender-tools.test.mjs \
	tests/channels/slack.test.mjs \
	tests/channels/telegram.test.mjs \
	tests/channels/webhooks.test.mjs \
	tests/channels/websocket.test.mjs
TESTS += $(CHANNEL_SCENARIOS)
EXTRA_DIST += $(CHANNEL_SCENARIOS) \
	tests/channels/chats.mjs \
	tests/channels/discord.mjs \
	tests/channels/everywhere.mjs \
	tests/channels/service.mjs \
	tests/channels/slack.mjs \
	tests/channels/start.mjs \
	tests/channels/telegram.mjs

if HAVE_CMOCKA
check_PROGRAMS += tests/channels/webhook_test
TESTS += tests/channels/webhook_test
tests_channels_webhook_test_LDADD = $(ENGINE_LINK) $(UNIT_LIBS)
endif
