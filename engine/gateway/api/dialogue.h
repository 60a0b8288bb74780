/* The conversation that a client sends, and how it becomes a turn. A format's reader adds its
 * entries in order. They borrow from the request's JSON, and the turn gets copies. */
#ifndef OCL_GATEWAY_API_DIALOGUE_H
#define OCL_GATEWAY_API_DIALOGUE_H

#include "engine/wire/protocol.h"
#include "stdlib/base/json_reader.h"

enum { DIALOGUE_MOST_MEDIA = 8, DIALOGUE_CALL_ID_MAX = 256 };

struct dialogue_entry {
    size_t position;
    enum message_role role;
    struct json_object *content; /* how strictly it is read depends on what comes after it */
    struct part call;            /* an assistant's entry has content or this */
    struct str call_id;          /* that a result answers */
};

struct dialogue {
    struct arena *arena;
    const char *list; /* the request's member, and the place in it that is being read, for errors */
    size_t position;
    struct parts instructions;
    VEC(struct dialogue_entry) entries;
};

/* role is "system", "developer", "user" or "assistant". */
MUST_USE bool dialogue_add_message(struct dialogue *dialogue, struct str role,
                                   struct json_object *content, struct error *error);
/* function has a name and arguments. */
MUST_USE bool dialogue_add_call(struct dialogue *dialogue, struct str id,
                                struct json_object *function, struct error *error);
MUST_USE bool dialogue_add_result(struct dialogue *dialogue, struct str call_id,
                                  struct json_object *content, struct error *error);

/* The last user messages become the turn's text and files, what precedes them its opening, what
 * follows them its steps, and the instructions its extra prompt. */
MUST_USE bool dialogue_to_turn(const struct dialogue *dialogue, struct turn_request *turn,
                               struct error *error);

#endif
