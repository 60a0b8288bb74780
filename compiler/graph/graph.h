/* A config as a picture: channel, to bindings, to agent, to what agents share. Tools are written on
 * their agent, and the bindings from one channel to one agent are drawn as one, so that the lines
 * stay few. Every text is raw, and each format escapes it. */
#ifndef OCL_GRAPH_GRAPH_H
#define OCL_GRAPH_GRAPH_H

#include "compiler/lower/program.h"

/* A channel, a namespace of shared memory, or a group of agents. */
struct graph_hub {
    struct str name;
    uint32_t number;
    bool is_team;
    const char *color; /* "#rrggbb" */
};

struct graph_hubs {
    VEC_FIELDS(struct graph_hub *);
};

struct graph_entry {
    const struct graph_hub *channel;
    struct strs matches; /* a few, and then how many more there are */
    uint32_t count;
    struct str senders; /* who gets in this way */
    bool is_unused;     /* no admitted message does */
    bool is_public;     /* a stranger does */
};

struct graph_grant {
    const struct graph_hub *memory; /* or a group of agents */
    bool write;
    const char *role; /* in a group; write is set if the agent gives it work */
};

struct graph_agent {
    struct str id;
    bool is_nobody; /* stands for the messages that have no owner */
    struct str model;
    struct strs notes; /* such as "default" and "docker sandbox" */
    bool has_host_shell;
    struct strs tools;
    VEC(struct graph_entry *) entries;
    VEC(struct graph_grant) grants;
};

struct graph {
    struct str title;
    struct graph_hubs channels;
    struct graph_hubs memories;
    VEC(struct graph_agent) agents; /* those of one channel stand together */
};

/* Borrows from the program. */
const struct graph *graph_build(struct arena *arena, const struct program *program);

/* The lines of a box after its title, for formats that do not wrap text. */
struct strs graph_agent_lines(struct arena *arena, const struct graph_agent *agent);

typedef void graph_writer(struct buf *out, const struct graph *graph);
graph_writer graph_write_mermaid, graph_write_dot, graph_write_html;

#endif
