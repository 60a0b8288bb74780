STORE_SCENARIOS = \
	tests/stores/blobs.test.mjs \
	tests/stores/commands.test.mjs \
	tests/stores/contract.test.mjs \
	tests/stores/file.test.mjs \
	tests/stores/forget.test.mjs \
	tests/stores/redis.test.mjs \
	tests/stores/refusals.test.mjs \
	tests/stores/retention.test.mjs \
	tests/stores/version-1.test.mjs
TESTS += $(STORE_SCENARIOS)
EXTRA_DIST += $(STORE_SCENARIOS) tests/stores/support.mjs tests/stores/version-1

EXTRA_DIST += tests/stores/tables.test.mjs
if WITH_ENGINE
if HAVE_CMOCKA
check_PROGRAMS += tests/stores/tables_contract
TESTS += tests/stores/tables.test.mjs
endif
endif
tests_stores_tables_contract_LDADD = $(ENGINE_LINK) $(CMOCKA_LIBS)
