#include "stdlib/artifact/sandbox.h"

const char *const sandbox_mode_names[] = {"off", "non-main", "all", NULL};
const char *const sandbox_runtime_names[] = {"none", "bubblewrap", "docker", "unsupported", NULL};
const char *const workspace_access_names[] = {"none", "ro", "rw", NULL};
const char *const sandbox_scope_names[] = {"session", "agent", "shared", NULL};

RECORD(mount, FIELD(mount, source), FIELD(mount, target), FIELD(mount, read_only));
RECORD(ulimit, FIELD(ulimit, name), FIELD(ulimit, soft), FIELD(ulimit, hard));
RECORD(docker_settings, FIELD(docker_settings, image), FIELD(docker_settings, workdir),
       FIELD(docker_settings, network), FIELD(docker_settings, user),
       FIELD(docker_settings, setup_command), FIELD(docker_settings, read_only_root),
       FIELD(docker_settings, tmpfs), FIELD(docker_settings, cap_drop), FIELD(docker_settings, dns),
       FIELD(docker_settings, extra_hosts), FIELD(docker_settings, seccomp_profile),
       FIELD(docker_settings, apparmor_profile), FIELD_LIST(docker_settings, ulimits, ulimit),
       FIELD(docker_settings, idle_hours), FIELD(docker_settings, max_age_days));
RECORD(sandbox_limits, FIELD(sandbox_limits, timeout_ms), FIELD(sandbox_limits, output_bytes),
       FIELD(sandbox_limits, memory_bytes), FIELD(sandbox_limits, processes),
       FIELD(sandbox_limits, millicpus));
RECORD(sandbox, FIELD_ENUM(sandbox, mode, sandbox_mode_names),
       FIELD_ENUM(sandbox, runtime, sandbox_runtime_names),
       FIELD_ENUM(sandbox, workspace_access, workspace_access_names),
       FIELD_ENUM(sandbox, scope, sandbox_scope_names), FIELD(sandbox, shared),
       FIELD(sandbox, network), FIELD_LIST(sandbox, mounts, mount),
       FIELD_LIST(sandbox, env, named_secret), FIELD_RECORD(sandbox, limits, sandbox_limits),
       FIELD_RECORD(sandbox, docker, docker_settings));
