/* The process that runs one agent: many conversations at once, each one turn at a time. */
#ifndef OCL_WORKER_WORKER_H
#define OCL_WORKER_WORKER_H

#include "engine/sandbox/launch.h"
#include "engine/tools/host.h"
#include "engine/wire/link.h"
#include "stdlib/base/map.h"

struct worker {
    struct arena arena;
    struct launch launch;
    struct worker_secrets secrets;
    struct event_base *loop;
    struct link *gateway;
    int spawner_fd; /* takes requests for sandboxed processes */
    struct http_client *http;
    struct str workspace; /* both absolute */
    struct str state_dir;
    int workspace_fd;
    struct store *store;
    struct backend *relay; /* the store's, if the gateway serves it */
    struct model_pool *models;
    struct prompt_cache *prompt;
    struct history_cache *histories;
    struct service_client *services;
    struct tool_host tools;
    struct map turns; /* that run, by their jobs' numbers */
};

/* Serves the gateway on this socket until it closes. Returns an exit status. */
int worker_main(int gateway_fd, int launch_fd, int spawner_fd);

#endif
