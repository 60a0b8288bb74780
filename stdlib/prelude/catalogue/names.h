/* One name for a model, however a host spells its id. */
#ifndef OCL_PRELUDE_CATALOGUE_NAMES_H
#define OCL_PRELUDE_CATALOGUE_NAMES_H

#include "stdlib/base/arena.h"

/* Lower-case words joined by dashes, without the vendor: anthropic/Claude-Opus-4.8 gives
 * claude-opus-4-8. A tag stays, as further words. update.mjs must spell names alike. */
struct str model_name_of(struct arena *arena, struct str id);

/* Each removes one piece from the end of a name, if it is there: a date or a word such as "latest";
 * or any word that is no part of a version. */
bool model_name_drop_snapshot(struct str *name);
bool model_name_drop_word(struct str *name);

bool model_name_holds(struct str name, struct str whole_words);

#define MODEL_VERSION(major, minor) ((major)*100 + (minor))
/* The first that the name holds; else the highest for an alias of the latest, or 0. */
unsigned model_name_version(struct str name);

/* Of us.openai.gpt-oss-20b-1:0, openai.gpt-oss-20b. */
struct str bedrock_plain_id(struct str id);

#endif
