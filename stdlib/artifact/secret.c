#include "stdlib/artifact/secret.h"

static const char *const source_names[] = {"env", "literal", "file", "exec", "store", NULL};

RECORD(named_secret, FIELD(named_secret, name), FIELD(named_secret, secret));
RECORD(secret_ref, FIELD(secret_ref, name), FIELD_ENUM(secret_ref, source, source_names),
       FIELD(secret_ref, ids), FIELD(secret_ref, path), FIELD(secret_ref, provider),
       FIELD(secret_ref, json_only), FIELD(secret_ref, args),
       FIELD_LIST(secret_ref, env, named_secret), FIELD(secret_ref, pass_env),
       FIELD(secret_ref, timeout_ms));
RECORD(guarded_url, FIELD(guarded_url, url), FIELD(guarded_url, secret));

RECORD(literal_part, FIELD(literal_part, is_variable), FIELD(literal_part, text));
RECORD(literal_secret, FIELD(literal_secret, name),
       FIELD_LIST(literal_secret, parts, literal_part));
RECORD(config_variable, FIELD(config_variable, name), FIELD(config_variable, value));
RECORD(secrets_file, FIELD(secrets_file, artifact_checksum),
       FIELD_LIST(secrets_file, literals, literal_secret),
       FIELD_LIST(secrets_file, variables, config_variable));
