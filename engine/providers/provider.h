/* A provider's wire format. To add one, see doc/extending.md. */
#ifndef OCL_PROVIDERS_PROVIDER_H
#define OCL_PROVIDERS_PROVIDER_H

#include "engine/providers/answer.h"
#include "stdlib/artifact/model.h"

struct json_object;

/* The messages of one turn. Each call in it is followed by its result, in the calls' order. */
struct turn_view {
    const struct message *messages;
    size_t count;
    bool current; /* the one being answered; most models want only its reasoning back */
};

struct model_request {
    const struct model *model;
    struct str system;  /* the inside of a JSON string */
    struct str history; /* earlier turns, as put_turn wrote them */
    struct turn_view turn;
    struct tool_specs tools;
    bool must_answer; /* the tools are listed only because the turn refers to them */
    uint32_t max_tokens;
    struct str cache_key; /* the same for requests that start alike, and says nothing else */
};

/* What a server says of a model. */
struct server_facts {
    uint32_t context_window; /* 0 if it does not say */
    bool lists_abilities;    /* the three that follow */
    bool takes_tools;
    bool takes_images;
    bool thinks;
};

struct provider {
    const char *path;       /* after the base URL; "*" stands for the model's id */
    const char *key_header; /* up to the key */
    bool base_is_root;      /* the path has the version, which a base URL therefore loses */
    bool sends_lines;       /* its stream is JSON Lines, not server-sent events */
    /* Optional. */
    void (*add_headers)(struct arena *arena, struct strs *headers, const struct model *model);
    /* Writes items of the request's list of messages. */
    void (*put_turn)(struct buf *out, const struct model *model, const struct turn_view *turn);
    /* Writes the request's members, but for the model's params. The messages come last, so that a
     * request starts with the one before it. */
    void (*put_request)(struct buf *out, const struct model_request *request);
    /* Takes one event of the answer's stream, or all of an answer that was not streamed. */
    void (*read_event)(struct answer *answer, struct json_object *event);
    /* Optional: called after the last event. */
    void (*complete)(struct answer *answer);
    /* Optional: changes the quirks so that put_request no longer writes a member that the server
     * refused. False if the member is not one that they decide. */
    bool (*avoid_param)(struct model_quirks *quirks, const char *name);

    /* Optional: where {"model": ID} is posted to learn of a model, and how the answer is read. */
    const char *facts_path;
    struct server_facts (*read_facts)(struct json_object *description);
};

#define BEARER_HEADER "Authorization: Bearer "

#define PROVIDER(api, name) extern const struct provider name##_provider;
#include "engine/providers/providers.def"
#undef PROVIDER

/* NULL for an API that the engine does not speak. */
const struct provider *provider_for(const struct model *model);

#endif
