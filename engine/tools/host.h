/* What a worker gives its tools. */
#ifndef OCL_TOOLS_HOST_H
#define OCL_TOOLS_HOST_H

#include "engine/os/loop.h"
#include "engine/sandbox/process.h"

struct tool_source;

struct tool_host {
    struct arena *arena; /* lasts as long as the worker */
    struct event_base *loop;
    const struct launch *launch;
    const struct worker_secrets *secrets;
    struct launcher launcher;
    struct http_client *http;
    struct service_client *services;
    struct toolbox *toolbox;

    /* What tools keep between calls. */
    struct memory *memory;  /* made by the first memory tool to run */
    struct shell_job *jobs; /* its commands, newest first */
    struct web *web;        /* made by the first web tool to run */
};

/* For a source: it has its list, or has failed to get it. */
void toolbox_settle(struct toolbox *toolbox, const struct tool_source *source);

/* NULL unless this turn may use the tool with this model. */
const struct tool *toolbox_find(const struct toolbox *toolbox, const struct turn_request *turn,
                                const struct model *model, struct str name);

/* The text without any credential that the worker holds. */
struct str toolbox_mask(const struct toolbox *toolbox, struct arena *arena, struct str text);

#endif
