/* What the memory tools have in common: who the turn is, and the way to both memories. */
#ifndef OCL_TOOLS_MEMORY_INQUIRY_H
#define OCL_TOOLS_MEMORY_INQUIRY_H

#include "engine/memory/memory.h"
#include "engine/tools/tool.h"

enum { INQUIRY_OWN = 1, INQUIRY_SHARED = 2 };

/* The state of one tool run. */
struct inquiry {
    struct tool_run *run;
    struct memory_order order;
    struct embedder embedder;
    void (*finish)(struct inquiry *inquiry); /* must end the run */

    /* What the memories answered. */
    struct memory_hits hits;
    bool incomplete;
    unsigned answers;
    struct str failure;

    /* What it waits for. */
    struct http_call *embedding;
    struct memory_call *own;
    struct service_ticket *shared;

    /* In a cluster, how its own memory reaches the notes. */
    struct note_source source;
    struct service_ticket *page;
};

struct inquiry *inquiry_new(struct tool_run *run, enum memory_action action,
                            void (*finish)(struct inquiry *inquiry));

/* Gives the order to these memories. Fails the run if none of them can answer. */
void inquiry_send(struct inquiry *inquiry, unsigned memories);

/* The memory that a note or a file is in. */
unsigned inquiry_memory_of(struct str path);

/* Writes a hit as a JSON object that names its source. */
void inquiry_put_hit(struct buf *json, const struct memory_hit *hit);

#endif
