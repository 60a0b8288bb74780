/* The process that runs one agent: many conversations at once, each one turn at a time. */
#ifndef OCL_WORKER_WORKER_H
#define OCL_WORKER_WORKER_H

#include "engine/ipc/launch.h"
#include "engine/ipc/link.h"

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
    struct toolbox *toolbox;
    struct service_client *services;
    struct memory *memory;  /* made by the first memory tool to run */
    struct shell_job *jobs; /* its commands, newest first */
    struct web *web;        /* made by the first web tool to run */
};

/* Serves the gateway on this socket until it closes. Returns an exit status. */
int worker_main(int gateway_fd, int launch_fd, int spawner_fd);

#endif
