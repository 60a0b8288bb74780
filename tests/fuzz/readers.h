/* What the engine and occ do with an artifact once the verifier has accepted it. */
#ifndef OCL_TESTS_FUZZ_READERS_H
#define OCL_TESTS_FUZZ_READERS_H

#include "stdlib/artifact/artifact.h"

/* Routes and admits messages that are made to fit its rows, and reads its manifests. */
void readers_use(const struct artifact *artifact);

#endif
