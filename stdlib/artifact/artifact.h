/* gateway.bin: the decision table, the gateway's settings and one manifest per agent.
 * doc/artifact.md has the layout. */
#ifndef OCL_ARTIFACT_ARTIFACT_H
#define OCL_ARTIFACT_ARTIFACT_H

#include "stdlib/artifact/manifest.h"
#include "stdlib/artifact/settings.h"
#include "stdlib/base/error.h"

#define ARTIFACT_MAX_BYTES (1024 * MIB)

/* Agents are numbered from 0, in the order of the roster. */
#define NO_AGENT UINT32_MAX

struct artifact; /* everything that it returns is borrowed, until artifact_close() */

/* Whether these first bytes of a file are those of an artifact, of any version. */
bool artifact_has_magic(struct str bytes);

/* Checks the version, the checksum and every offset and record, so that nothing read from the
 * result can be out of bounds. Borrows bytes, which must be aligned to 8. NULL on failure. */
struct artifact *artifact_open(struct str bytes, struct error *error);

/* The same for a file, of which it keeps a copy: changes to the file do not reach it. */
struct artifact *artifact_load(const char *path, struct error *error);

/* Accepts NULL. For AUTO(). */
void artifact_close(struct artifact **artifact);

uint64_t artifact_checksum(const struct artifact *artifact);
const struct settings *artifact_settings(const struct artifact *artifact);

uint32_t artifact_agent_count(const struct artifact *artifact);
struct str artifact_agent_id(const struct artifact *artifact, uint32_t agent);
/* NO_AGENT if there is none with this normalised id. Does not scan. */
uint32_t artifact_find_agent(const struct artifact *artifact, struct str id);
/* The fallback agent, or NO_AGENT. */
uint32_t artifact_default_agent(const struct artifact *artifact);

/* An encoded manifest_record. It stands alone, so a worker can be given its own and no other. */
struct str artifact_manifest_bytes(const struct artifact *artifact, uint32_t agent);
/* The same, decoded; its lists are in the arena. It has at least one model. */
const struct manifest *artifact_manifest(const struct artifact *artifact, uint32_t agent,
                                         struct arena *arena);

#endif
