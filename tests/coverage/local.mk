EXTRA_DIST += tests/coverage/counters.ld tests/coverage/report

.PHONY: coverage
if WITH_COVERAGE
libbase_a_SOURCES += tests/coverage/counters.c
AM_CPPFLAGS += -DCOVERAGE_COUNTERS='"$(abs_top_builddir)/counters"'
# As built-ins, fork() would clear the shared counters and execve() would write them out.
AM_CFLAGS += --coverage -fprofile-update=atomic -fdata-sections -fno-builtin-fork -fno-builtin-execve
LINKER_FLAGS += -Wl,--wrap=__gcov_exit -Wl,-T,$(top_srcdir)/tests/coverage/counters.ld

coverage: all
	rm -rf counters
	mkdir counters
	touch counters/ocl-engine
	chmod a+w counters/ocl-engine # root's tests also run it as another user
	$(MAKE) $(AM_MAKEFLAGS) check; status=$$?; $(srcdir)/tests/coverage/report . && exit $$status
endif
