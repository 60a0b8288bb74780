/* Secrets, as the artifact knows them: by name. The settings list where each comes from, and every
 * other record holds only the name. An empty name means that there is no secret. */
#ifndef OCL_ARTIFACT_SECRET_H
#define OCL_ARTIFACT_SECRET_H

#include "stdlib/base/record.h"

enum secret_source {
    SECRET_ENV,     /* ids: variables, of which the first that is set wins */
    SECRET_LITERAL, /* the entry of this name in the secrets file */
    SECRET_FILE,    /* ids[0]: a JSON pointer, or "value" for the whole file */
    SECRET_EXEC,    /* ids[0]: what to ask the program for */
    SECRET_STORE,   /* OpenClaw's own store, which the engine cannot read */
};

/* A header or a variable whose value is a secret. */
struct named_secret {
    struct str name;
    struct str secret;
};

struct named_secrets {
    VEC_FIELDS(struct named_secret);
};

struct secret_ref {
    struct str name; /* unique: the variable for SECRET_ENV, otherwise the config path */
    enum secret_source source;
    struct strs ids;
    struct str path;     /* of the file or the program, written as manifest.h says */
    struct str provider; /* the rest is for a program */
    bool json_only;      /* otherwise it may print the bare value */
    struct strs args;    /* secrets, which are listed before this one, as are those of env */
    struct named_secrets env;
    struct strs pass_env;
    uint32_t timeout_ms;
};

/* A URL is kept in the open unless it may carry a password. At most one of the two is set. */
struct guarded_url {
    struct str url;
    struct str secret;
};

/* The secrets file, ARTIFACT.secrets: SECRETS_MAGIC, then one struct secrets_file. */
#define SECRETS_SUFFIX ".secrets"
#define SECRETS_MAGIC "OCLSECR1"

/* "Bearer ${KEY}" is two parts, so that the variable is read when the engine starts. */
struct literal_part {
    bool is_variable;
    struct str text;
};

struct literal_secret {
    struct str name;
    VEC(struct literal_part) parts;
};

struct config_variable {
    struct str name;
    struct str value;
};

/* Names the config, so that the engine can hide it. Its name seldom changes the artifact's bytes
 * (see config_files), so it is given among the variables of the secrets file. */
#define CONFIG_VARIABLE "OCL_CONFIG"

struct secrets_file {
    uint64_t artifact_checksum; /* of the artifact that it was written with */
    VEC(struct literal_secret) literals;
    VEC(struct config_variable) variables; /* env.vars; the environment and .env come first */
};

extern const struct record secret_ref_record;
extern const struct record named_secret_record;
extern const struct record guarded_url_record;
extern const struct record secrets_file_record;

#endif
