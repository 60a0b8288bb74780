/* The gateway's knowledge of where every agent's files lie, from which it gives each agent a layout
 * that names no more of the others than it must. */
#ifndef OCL_GATEWAY_RUNTIME_SURVEY_H
#define OCL_GATEWAY_RUNTIME_SURVEY_H

#include "engine/gateway/runtime/deployment.h"
#include "engine/sandbox/layout.h"
#include "engine/sessions/placement.h"

struct survey {
    const struct vault *vault;
    const struct roots *roots;
    struct strs writable;    /* the folders in which a model could have planted a link, sorted */
    struct strs states;      /* the engine's and every agent's */
    struct str shared_files; /* as in affinity.h, canonical */
    struct guards guards;    /* sorted by path */
};

/* Borrows the deployment and the roots. Changes nothing on disk. */
struct survey *survey_make(const struct deployment *deployment, const struct roots *roots,
                           const char *artifact_path, struct arena *arena);

/* The canonical form of a manifest's path. */
struct str survey_locate(const struct survey *survey, struct arena *arena, struct str path);

/* Borrows from the survey, the manifest and the vault. */
struct layout survey_layout(const struct survey *survey, const struct manifest *manifest,
                            struct arena *arena);

/* Where the config wants the agent's history. Borrows as that does. */
struct placement survey_placement(const struct survey *survey, const struct manifest *manifest,
                                  struct arena *arena);

#endif
