EXTRA_DIST += tests/unit/unit.h

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/base_test
TESTS += tests/unit/base_test
tests_unit_base_test_LDADD = $(UNIT_LIBS)
endif
