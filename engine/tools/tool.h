/* A tool that a model can call. A new one is one file and one row in its folder's tools.def. */
#ifndef OCL_TOOLS_TOOL_H
#define OCL_TOOLS_TOOL_H

#include "engine/provider/provider.h"
#include "engine/worker/worker.h"

struct tool_run;

struct tool {
    struct tool_spec spec;
    /* Optional: why this agent cannot use it although it is granted, or NULL if it can. */
    const char *(*unavailable)(const struct worker *worker);
    /* Must end the run, now or later, with tool_succeed() or tool_fail(). */
    void (*run)(struct tool_run *run);
};

/* One call. It and all that it points to last until it ends. */
struct tool_run {
    const struct tool *tool;
    struct worker *worker;
    const struct turn_request *turn;
    struct json_object *arguments; /* already checked against the tool's schema */
    struct arena arena;

    /* A tool that ends later sets these. cancel must stop the work without ending the run. */
    void (*cancel)(struct tool_run *run);
    void *state;
    /* Pictures that go with the result. */
    struct images images;
};

/* The text is copied, and cut to the limit on a tool's output. */
void tool_succeed(struct tool_run *run, struct str text);
void tool_fail(struct tool_run *run, const char *format, ...) PRINTF_LIKE(2);

#define TOOL(name) extern const struct tool name##_tool;
#include "engine/tools/tools.def"
#undef TOOL

#endif
