/* What a worker and the keeper of a sandboxed process say to each other. A request only picks from
 * the manifest: programs, mounts, secrets, network and limits come from the launch file. */
#ifndef OCL_SANDBOX_REQUEST_H
#define OCL_SANDBOX_REQUEST_H

#include "engine/wire/protocol.h"
#include "stdlib/base/error.h"

enum process_purpose {
    /* text is a shell command. It runs in the turn's folder, under the agent's runtime. */
    PROCESS_COMMAND,
    /* Runs manifest.skills[index] in the turn's folder, with the interpreter for its extension and
     * only the skill's own env, network and time limit. */
    PROCESS_SKILL,
    /* Runs manifest.mcp_servers[index] with its args, cwd and env. It belongs to no turn, sees no
     * workspace and has no time limit. */
    PROCESS_MCP_SERVER,
    /* Runs Chromium with args. It has no network, no workspace and no time limit, and its
     * --user-data-dir, which is added to args, ends with it. */
    PROCESS_BROWSER,
    /* text names a row of filters.def. */
    PROCESS_FILTER,
};

/* Whose turn a process serves. */
struct process_owner {
    struct str session;
    bool trusted;
};

struct process_request {
    enum process_purpose purpose;
    struct process_owner caller;
    uint32_t index;
    struct str text;
    struct strs args;
    struct str workdir;          /* of a command, as the sandbox sees it; empty for its folder */
    VEC(struct named_value) env; /* added to that of a command */
    uint32_t timeout_ms;         /* can only shorten the manifest's; 0 to keep that */
};

enum process_ending {
    PROCESS_EXITED,
    PROCESS_NOT_STARTED,
    PROCESS_OUT_OF_TIME,
    PROCESS_OUT_OF_MEMORY,
    PROCESS_OUT_OF_ROOM,     /* in a guest's folder */
    PROCESS_TOO_MANY,        /* processes and threads */
    PROCESS_TOO_MUCH_OUTPUT, /* only from a capture */
    PROCESS_STOPPED,         /* for another reason */
};

enum { EXIT_SIGNAL_BASE = 128 };

struct process_result {
    enum process_ending ending;
    int status; /* if it exited: its status, or EXIT_SIGNAL_BASE plus the signal that ended it */
    struct error cause; /* if not: what happened and how to mend it, for the model to read */
};

struct request_header {
    uint32_t descriptors; /* bit n is set if the process is given a descriptor n */
};

/* The descriptors that come with the header. The process's own follow, from its standard input on.
 * The keeper writes one struct process_result to the control socket, and ends the process as soon
 * as the other end closes. */
enum { REQUEST_FD_CONTROL, REQUEST_FD_RECORD, REQUEST_FD_STDIN };

extern const struct record process_request_record;

static inline struct process_owner caller_of(const struct turn_request *turn)
{
    return (struct process_owner){turn->session, turn->trusted};
}

#endif
