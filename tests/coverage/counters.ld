/* Gathers gcov's counters on pages of their own, for counters.c to map a file over. */
SECTIONS
{
    .coverage_counters (NOLOAD) : ALIGN(CONSTANT(MAXPAGESIZE))
    {
        coverage_counters_begin = .;
        *(.bss.__gcov0.*)
        . = ALIGN(CONSTANT(MAXPAGESIZE));
        coverage_counters_end = .;
    }
}
INSERT BEFORE .bss;
