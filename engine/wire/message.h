/* One message of a conversation, in a form that belongs to no provider: a list of parts, in the
 * order in which they were written. */
#ifndef OCL_WIRE_MESSAGE_H
#define OCL_WIRE_MESSAGE_H

#include "stdlib/base/record.h"

enum part_kind {
    PART_TEXT,
    PART_ASIDE, /* what a model says while it works, which is no part of its reply */
    PART_REASONING,
    PART_CALL,
    PART_PICTURE,
    PART_FILE, /* a PDF */
};

/* Names bytes that a store keeps with the message's session. */
struct blob_name {
    struct str sha256; /* in hex; empty if there are none */
    uint64_t size;
};

struct part {
    enum part_kind kind;
    struct str text; /* of a call, its arguments as the model wrote them, so perhaps not JSON */
    struct str id;   /* of a call */
    /* Of a call's tool, or of a file. For other parts, what their format called them. */
    struct str name;
    struct str media_type;
    struct str base64;     /* empty if it is too old to be shown, or was lost */
    struct blob_name blob; /* the store's to set; it does not travel */
    /* Signatures and the like, as JSON of the message's format. Only the model that wrote the
     * message may be sent them. */
    struct str replay;
};

struct parts {
    VEC_FIELDS(struct part);
};

/* Declares part as each part of one kind in turn. */
#define PARTS_EACH(part, message, wanted)                                                          \
    VEC_EACH (part, &(message)->parts)                                                             \
        if ((part)->kind == (wanted))

enum message_role {
    ROLE_USER,
    ROLE_ASSISTANT,
    ROLE_TOOL,    /* the result of one call */
    ROLE_RESET,   /* the model sees nothing before it */
    ROLE_SUMMARY, /* its text stands for all that came before the turn first_kept */
};

/* How a model's message ends. */
enum message_ending {
    ENDING_WHOLE,
    ENDING_CUT,    /* at the limit on tokens */
    ENDING_SILENT, /* it chose to say nothing, and its text is how it said so */
};

struct message {
    enum message_role role;
    struct str turn;
    uint64_t created_ms; /* the store sets it if it is 0 */
    struct parts parts;

    struct str stamp;   /* a user's: when it came and from whom, as the model is told */
    struct str speaker; /* in a room */
    struct str note;    /* from the engine to the model; it is not stored */

    struct str model;  /* an assistant's, if it has reasoning or replay data: provider/id */
    struct str format; /* and the API that it spoke */
    enum message_ending ending;

    struct str call_id; /* that a result answers */
    bool is_error;

    struct str first_kept; /* of a summary; if empty, it stands for all that was stored before it */
};

struct messages {
    VEC_FIELDS(struct message);
};

/* A tool, as a model is told of it. */
struct tool_spec {
    struct str name;
    struct str description;
    struct str parameters; /* a JSON Schema */
};

struct tool_specs {
    VEC_FIELDS(struct tool_spec);
};

extern const char *const part_kind_names[];
extern const char *const role_names[];
extern const char *const ending_names[];
extern const struct record part_record;
extern const struct record message_record;
extern const struct record tool_spec_record;

static inline bool part_is_media(const struct part *part)
{
    return part->kind == PART_PICTURE || part->kind == PART_FILE;
}

static inline struct part part_picture(struct str media_type, struct str base64)
{
    return (struct part){PART_PICTURE, .media_type = media_type, .base64 = base64};
}

/* Neither copies any text. Empty text adds no part. */
struct message message_of_text(struct arena *arena, enum message_role role, struct str text);
void message_add_parts(struct arena *arena, struct message *message, const struct parts *parts);

/* Copies it, after any that the message has. */
void message_add_note(struct arena *arena, struct message *message, struct str note);

/* Its text parts, as paragraphs. The arena is used only if there are several. */
struct str message_text(const struct message *message, struct arena *arena);

/* Its first part of this kind, or NULL. */
struct part *message_find(const struct message *message, enum part_kind kind);

bool message_makes_call(const struct message *message, struct str id);

/* Whether this is an answer that ends a turn. */
static inline bool message_is_reply(const struct message *message)
{
    return message->role == ROLE_ASSISTANT && !message_find(message, PART_CALL);
}

/* The memory that its parts take. */
size_t parts_bytes(const struct parts *parts);

#endif
