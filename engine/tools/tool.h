/* A tool that a model can call. To add one, see doc/extending.md. */
#ifndef OCL_TOOLS_TOOL_H
#define OCL_TOOLS_TOOL_H

#include "engine/providers/provider.h"
#include "engine/tools/host.h"
#include "stdlib/base/json_reader.h"

/* The largest picture that Anthropic takes. */
#define TOOL_PICTURE_MAX_BASE64 (5 * MIB)

struct tool_run;

/* Decides which calls of a round may overlap: only neighbours that read, or that delegate. */
enum tool_effect {
    TOOL_CHANGES,
    TOOL_READS,
    TOOL_DELEGATES, /* another turn does the work; several are asked for in order to save time */
};

/* Whether a call only writes something down, and so is not what an answer waits for. */
enum tool_records {
    TOOL_RECORDS_NOTHING,
    TOOL_RECORDS_NOTE,
    TOOL_RECORDS_FILE, /* which may be a note, or the work that was asked for */
};

struct tool {
    const struct tool_spec *spec; /* for a built-in tool, NAME_spec, which is made of NAME.json */
    enum tool_effect effect;
    enum tool_records records;
    /* Optional, for a tool with several actions: whether this call reads, whatever the effect. */
    bool (*only_reads)(const struct tool_run *run);
    /* Optional: why this agent cannot use it although it is granted, or NULL if it can. */
    const char *(*unavailable)(const struct tool_host *host);
    /* Must end the run, now or later, with tool_succeed() or tool_fail(). */
    void (*run)(struct tool_run *run);
    /* Optional: rewrites other spellings of its arguments, before they are checked. */
    void (*mend_arguments)(struct json_object *arguments);
    /* Optional: ends what its calls in a turn, which is being stopped, have left running. */
    void (*stop_leftovers)(struct tool_host *host, struct str turn);
};

struct tools {
    VEC_FIELDS(const struct tool *);
};

/* Tools that are granted under one name. */
struct tool_source {
    struct tools tools;
    /* Only for a list that can change: starts to fetch it if it is out of date, and later calls
     * toolbox_settle(). */
    void (*refresh)(struct tool_source *source);
};

/* One call. It and all that it points to last until it ends. */
struct tool_run {
    const struct tool *tool; /* a source may replace it once run() has returned */
    struct tool_host *host;
    const struct turn_request *turn;
    struct json_object *arguments; /* already checked against the tool's schema */
    struct arena arena;

    /* A tool that ends later sets these. cancel must stop the work without ending the run. */
    void (*cancel)(struct tool_run *run);
    void *state;
    struct parts pictures; /* that go with the result */
    /* Optional: values to hide from the result, besides the worker's credentials. */
    const struct strs *hidden;
};

/* The text is copied, rid of secrets, and cut to the limit on a tool's output. */
void tool_succeed(struct tool_run *run, struct str text);
void tool_fail(struct tool_run *run, const char *format, ...) PRINTF_LIKE(2);
/* Adds a program's output, which may hold any byte, on the lines after the reason. */
void tool_fail_with_output(struct tool_run *run, struct str reason, struct str output);

#define TOOL(name)                                                                                 \
    extern const struct tool name##_tool;                                                          \
    extern const struct tool_spec name##_spec;
#include "engine/tools/tools.def"
#undef TOOL

/* In the order in which they are offered. Ends in NULL. */
extern const struct tool *const built_in_tools[];

/* NULL if no built-in tool has this name. */
const struct tool *tool_find_built_in(struct str name);

void tool_stop_leftovers(struct tool_host *host, struct str turn);

#endif
