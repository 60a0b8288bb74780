/* Where an agent's commands and scripts run. Paths are written as manifest.h says. */
#ifndef OCL_ARTIFACT_SANDBOX_H
#define OCL_ARTIFACT_SANDBOX_H

#include "stdlib/artifact/secret.h"

enum sandbox_mode { SANDBOX_OFF, SANDBOX_NON_MAIN, SANDBOX_ALL };
enum sandbox_runtime { RUNTIME_NONE, RUNTIME_BUBBLEWRAP, RUNTIME_DOCKER, RUNTIME_UNSUPPORTED };
enum workspace_access { WORKSPACE_NONE, WORKSPACE_READ_ONLY, WORKSPACE_READ_WRITE };
enum sandbox_scope { SANDBOX_PER_SESSION, SANDBOX_PER_AGENT, SANDBOX_SHARED };

struct mount {
    struct str source;
    struct str target;
    bool read_only;
};

struct ulimit {
    struct str name;
    uint64_t soft;
    uint64_t hard;
};

struct docker_settings {
    struct str image;
    struct str workdir;
    struct str network;
    struct str user;
    struct str setup_command;
    bool read_only_root;
    struct strs tmpfs;
    struct strs cap_drop;
    struct strs dns;
    struct strs extra_hosts;
    struct str seccomp_profile;
    struct str apparmor_profile;
    VEC(struct ulimit) ulimits;
    uint32_t idle_hours; /* before a container is removed */
    uint32_t max_age_days;
};

/* For one command. */
struct sandbox_limits {
    uint32_t timeout_ms;
    uint32_t output_bytes;
    uint64_t memory_bytes;
    uint32_t processes;
    uint32_t millicpus; /* 0 for no cap */
};

struct sandbox {
    enum sandbox_mode mode;
    enum sandbox_runtime runtime; /* with RUNTIME_UNSUPPORTED, nothing may run in it */
    enum workspace_access workspace_access;
    enum sandbox_scope scope;
    struct str shared; /* the name of an environment that several agents work in */
    bool network;
    VEC(struct mount) mounts;
    struct named_secrets env;
    struct sandbox_limits limits;
    struct docker_settings docker; /* zero under another runtime */
};

/* Each is indexed by its enum, and ends in NULL. */
extern const char *const sandbox_mode_names[];
extern const char *const sandbox_runtime_names[];
extern const char *const workspace_access_names[];
extern const char *const sandbox_scope_names[];

extern const struct record mount_record;
extern const struct record sandbox_record;

#endif
