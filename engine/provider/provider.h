/* A provider's wire format. To add one, see doc/extending.md. */
#ifndef OCL_PROVIDER_PROVIDER_H
#define OCL_PROVIDER_PROVIDER_H

#include "engine/provider/answer.h"
#include "stdlib/artifact/model.h"

struct json_object;

/* A tool, as a model is told of it. */
struct tool_spec {
    struct str name;
    struct str description;
    struct str parameters; /* a JSON Schema */
};

struct tool_specs {
    VEC_FIELDS(struct tool_spec);
};

/* The messages of one turn. Every call in it has its result. */
struct turn_view {
    const struct message *messages;
    size_t count;
    bool current; /* only the turn being answered carries pictures and reasoning */
};

struct model_request {
    const struct model *model;
    struct str system;  /* the inside of a JSON string */
    struct str history; /* earlier turns, as put_turn wrote them */
    struct turn_view turn;
    struct tool_specs tools;
    bool must_answer; /* the tools are listed only because the turn refers to them */
    uint32_t max_tokens;
};

struct provider {
    const char *path; /* after the base URL */
    /* key may be empty. */
    void (*add_headers)(struct arena *arena, struct strs *headers, const struct model *model,
                        struct str key);
    /* Writes items of the request's list of messages. */
    void (*put_turn)(struct buf *out, const struct model *model, const struct turn_view *turn);
    /* Writes the members of the request that are particular to this format. */
    void (*put_request)(struct buf *out, const struct model_request *request);
    /* Takes one event of the answer's stream. */
    void (*read_event)(struct answer *answer, struct json_object *event);
};

#define PROVIDER(api, name) extern const struct provider name##_provider;
#include "engine/provider/providers.def"
#undef PROVIDER

/* NULL for an API that the engine does not speak. */
const struct provider *provider_for(const struct model *model);

/* For the formats: what a message says, with its speaker, and with a note in place of pictures that
 * are not sent. Never empty, since some servers refuse that. */
void provider_put_text(struct buf *out, const char *key, const struct message *message,
                       bool with_images);
bool provider_sends_images(const struct model *model, const struct turn_view *turn,
                           const struct message *message);
/* Whether this model wrote the message, and so may be given its replay data. */
bool provider_wrote(const struct model *model, const struct message *message);
/* A call's id, in a form that this model takes even if another model made it up. */
void provider_put_call_id(struct buf *out, const char *key, const struct model *model,
                          const struct message *message, struct str id);
/* A call's arguments, or an empty object if they are none; the caller releases it. Send this and
 * not what the model wrote: servers refuse slips that we read, such as a line break inside a
 * string. */
struct json_object *provider_call_arguments(const struct tool_call *call);

#endif
