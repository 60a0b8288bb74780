SANDBOX_SCENARIOS = \
	tests/sandbox/docker.test.mjs \
	tests/sandbox/doctor.test.mjs \
	tests/sandbox/escape.test.mjs \
	tests/sandbox/examples.test.mjs \
	tests/sandbox/guest-folders.test.mjs \
	tests/sandbox/isolation.test.mjs \
	tests/sandbox/limits.test.mjs \
	tests/sandbox/shell.test.mjs \
	tests/sandbox/zone.test.mjs
TESTS += $(SANDBOX_SCENARIOS)
EXTRA_DIST += $(SANDBOX_SCENARIOS) \
	tests/sandbox/podman.mjs \
	tests/sandbox/shell-server.mjs \
	tests/sandbox/support.mjs

if HAVE_CMOCKA
check_PROGRAMS += tests/sandbox/cgroup_test
TESTS += tests/sandbox/cgroup_test
tests_sandbox_cgroup_test_LDADD = $(ENGINE_LINK) $(CMOCKA_LIBS)
endif
