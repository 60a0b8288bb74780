/* One message of a conversation, in a form that belongs to no provider. */
#ifndef OCL_STORE_MESSAGE_H
#define OCL_STORE_MESSAGE_H

#include "engine/ipc/protocol.h"
#include "stdlib/base/error.h"

enum role {
    ROLE_USER,
    ROLE_ASSISTANT,
    ROLE_TOOL,
    ROLE_RESET,   /* the model sees nothing before it */
    ROLE_SUMMARY, /* its text stands for all that came before the turn first_kept */
};

extern const char *const role_names[];

struct tool_call {
    struct str id;
    struct str name;
    struct str arguments; /* as the model wrote them, so perhaps not JSON */
    struct str replay;    /* see struct message */
};

struct message {
    enum role role;
    struct str turn;
    int64_t created_ms; /* the store sets it if it is 0 */
    struct str text;
    struct str first_kept; /* of a summary; if empty, it stands for all that was stored before it */
    struct str speaker;
    struct images images;
    VEC(struct tool_call) calls;
    struct str call_id; /* that a tool's result answers */
    bool is_error;
    /* Reasoning and signatures, as JSON, that the model which wrote them wants back within the same
     * turn and that no other model may be sent. */
    struct str replay;
    struct str model; /* provider/id */
};

struct messages {
    VEC_FIELDS(struct message);
};

/* Whether this is an answer that ends a turn. */
static inline bool message_is_reply(const struct message *message)
{
    return message->role == ROLE_ASSISTANT && !message->calls.count;
}

/* One JSON object on one line, as every store keeps it. The names are part of the stored format. */
void message_put_line(struct buf *out, const struct message *message);

MUST_USE bool message_read_line(struct message *message, struct str line, struct arena *arena,
                                struct error *error);

#endif
