/* Families of models, known by how a name starts and by its version. */
#ifndef OCL_PRELUDE_CATALOGUE_FAMILIES_H
#define OCL_PRELUDE_CATALOGUE_FAMILIES_H

#include "stdlib/prelude/catalogue/catalogue.h"

/* By a name as names.h spells it. The source is SOURCE_NONE if it belongs to no family. */
struct model_facts family_facts(struct str name);

#endif
