/* A model's answer, as it is pieced together from a stream. */
#ifndef OCL_PROVIDER_ANSWER_H
#define OCL_PROVIDER_ANSWER_H

#include "engine/store/message.h"

struct json_object;

enum { ANSWER_MAX_PARTS = 128 };

/* A tool call, or a block of reasoning, that is still arriving. */
struct answer_part {
    int64_t index; /* the provider's own number for it */
    bool is_call;
    struct str id;
    struct str name;
    struct buf body; /* a call's arguments, or the reasoning */
    struct buf replay;
};

struct answer {
    struct arena arena;
    struct buf text;
    VEC(struct answer_part) parts;
    struct buf reasoning; /* these two are for the format's own use, until it sets replay */
    struct buf details;
    struct buf replay;
    struct usage usage;
    bool finished;             /* the model said why it stopped */
    bool closed;               /* nothing more will come */
    bool truncated;            /* it ran out of tokens */
    bool overfull;             /* it has more parts than we take */
    struct json_object *error; /* one that came inside the stream */
};

/* The newest part with this index, or NULL. */
struct answer_part *answer_find_part(struct answer *answer, int64_t index);
/* NULL if there are too many. */
struct answer_part *answer_add_part(struct answer *answer, int64_t index);
void answer_set_error(struct answer *answer, struct json_object *error);

size_t answer_size(const struct answer *answer);

/* An assistant message, copied into the arena. A call that was cut short is left out. */
struct message answer_to_message(const struct answer *answer, struct arena *arena);
void answer_release(struct answer *answer);

#endif
