# tests/fuzz/run sets FUZZ_DRIVER to libFuzzer, whose main() then takes the place of replay.c's.
FUZZ_DRIVER =
FUZZ_LIBS = $(FUZZ_DRIVER) tests/fuzz/libfuzz.a $(COMPILER_LIBS)
FUZZ_COMPILER = $(filter-out compiler/main.$(OBJEXT),$(occ_OBJECTS))

check_LIBRARIES = tests/fuzz/libfuzz.a
tests_fuzz_libfuzz_a_SOURCES = \
	tests/fuzz/fuzz.c \
	tests/fuzz/fuzz.h \
	tests/fuzz/readers.c \
	tests/fuzz/readers.h \
	tests/fuzz/replay.c

check_PROGRAMS += tests/fuzz/artifact tests/fuzz/config tests/fuzz/cron tests/fuzz/dotenv
tests_fuzz_artifact_LDADD = $(FUZZ_LIBS) $(STDLIB) $(BASE_LIBS)
tests_fuzz_config_LDADD = $(FUZZ_COMPILER) $(FUZZ_LIBS) $(occ_LDADD)
EXTRA_tests_fuzz_config_DEPENDENCIES = $(FUZZ_COMPILER)
tests_fuzz_cron_LDADD = $(FUZZ_LIBS) libgrammar.a $(STDLIB) $(BASE_LIBS)
tests_fuzz_dotenv_LDADD = $(FUZZ_LIBS) $(STDLIB) $(BASE_LIBS)

if WITH_ENGINE
check_PROGRAMS += \
	tests/fuzz/channels \
	tests/fuzz/chat_request \
	tests/fuzz/docker_frames \
	tests/fuzz/events \
	tests/fuzz/markdown \
	tests/fuzz/messages \
	tests/fuzz/patch \
	tests/fuzz/store
TESTS += tests/fuzz/replay.test.mjs
endif
tests_fuzz_channels_LDADD = $(FUZZ_LIBS) $(ENGINE_LINK)
tests_fuzz_chat_request_LDADD = $(FUZZ_LIBS) $(ENGINE_LINK)
tests_fuzz_docker_frames_LDADD = $(FUZZ_LIBS) $(ENGINE_LINK)
tests_fuzz_events_LDADD = $(FUZZ_LIBS) $(ENGINE_LINK)
tests_fuzz_markdown_LDADD = $(FUZZ_LIBS) $(ENGINE_LINK)
tests_fuzz_messages_LDADD = $(FUZZ_LIBS) $(ENGINE_LINK)
tests_fuzz_patch_LDADD = $(FUZZ_LIBS) $(ENGINE_LINK)
tests_fuzz_store_LDADD = $(FUZZ_LIBS) $(ENGINE_LINK)

tests_fuzz_channels_SOURCES = tests/fuzz/channels.c tests/fuzz/mutator.c
tests_fuzz_chat_request_SOURCES = tests/fuzz/chat_request.c tests/fuzz/mutator.c
tests_fuzz_config_SOURCES = tests/fuzz/config.c tests/fuzz/mutator.c
tests_fuzz_events_SOURCES = tests/fuzz/events.c tests/fuzz/mutator.c
tests_fuzz_store_SOURCES = tests/fuzz/store.c tests/fuzz/mutator.c

EXTRA_DIST += \
	tests/fuzz/failed \
	tests/fuzz/inputs.mjs \
	tests/fuzz/replay.test.mjs \
	tests/fuzz/run \
	tests/fuzz/seeds
